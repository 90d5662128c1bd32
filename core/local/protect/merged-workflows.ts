import type { RepoContext } from "../../context/repo-context.js";
import { isWorkflowPath, readWorkflow, type Workflow } from "../init/rules/workflows.js";

/** The workflows of the default branch, or null when it has more files than GitHub lists. */
export async function mergedWorkflows({ repo, about, tipOf }: RepoContext): Promise<Workflow[] | null> {
  const tip = await tipOf(about.defaultBranch);
  const tree = tip && (await repo.history.tree(tip));
  if (!tip || !tree) return null;
  const workflows: Workflow[] = [];
  for (const { path } of tree.filter(({ path, mode }) => isWorkflowPath(path) && mode.startsWith("100"))) {
    const workflow = readWorkflow(path, (await repo.files.read(tip, path)) ?? "");
    if (workflow) workflows.push(workflow);
  }
  return workflows;
}
