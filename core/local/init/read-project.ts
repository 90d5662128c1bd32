import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../adapters/read-text.js";
import { Failure, messageOf } from "../../base/failure.js";
import { inParallel } from "../../base/in-parallel.js";
import { loadOwnPolicy, type PolicySource, usablePolicy } from "../../policy/load-policy.js";
import { type Policy, SETTINGS_PATH } from "../../policy/policy.js";
import { forkFromTrunk } from "../checks/branches.js";
import { manifestOf } from "../selection/packages.js";
import { listFiles } from "../system/disk-files.js";
import { tryGit } from "../system/git/git.js";
import { LocalHistory } from "../system/git/local-history.js";
import type { Worktree } from "../system/git/worktree.js";
import type { ProjectFiles } from "./rules/gate-commands.js";
import { HistorySummary } from "./rules/history-summary.js";
import { isWorkflowPath, readWorkflow, WORKFLOWS_FOLDER, type Workflow } from "./rules/workflows.js";

/** What `init` finds in a checkout. It reads nothing from GitHub. */
export interface ExistingProject {
  files: ProjectFiles;
  readPolicyFile: PolicySource["read"];
  /** The policy that the existing files give, or else the defaults. */
  policy: Policy;
  hasSettings: boolean;
  /** The repositories that `extends` and `team` name, which were not read. */
  unread: string[];
  workflows: Workflow[];
  unreadableWorkflows: string[];
  history: HistorySummary;
  /** The default branch, its commit at which the rules start, and how many commits this branch has after that. */
  branch: string;
  since: string | null;
  laterCommits: number;
  /** The user's `user.email`, or an empty string. */
  ownAddress: string;
}

export async function readProject(worktree: Worktree, readPolicyFile: PolicySource["read"]): Promise<ExistingProject> {
  const { root, read } = worktree;
  const { branch, commit: since } = await forkFromTrunk(worktree);
  const workflows = await workflowsIn(root);
  const { loaded, skipped } = await loadOwnPolicy(readPolicyFile);
  const policy = usablePolicy(loaded);
  const [commits, history] = [new LocalHistory(root), new HistorySummary(policy)];
  const head = await commits.resolve("HEAD");
  for await (const batch of head ? commits.commits([head]) : []) for (const commit of batch) history.add(commit);
  return {
    files: { manifest: manifestOf(read("package.json")), has: (path) => existsSync(join(root, path)), read },
    readPolicyFile,
    policy,
    hasSettings: (await readPolicyFile(SETTINGS_PATH)) !== null,
    unread: skipped,
    ...workflows,
    history,
    branch,
    since,
    laterCommits: since ? await commits.count([`${since}..HEAD`]) : 0,
    ownAddress: (await tryGit(root, ["config", "user.email"])).stdout.trim().toLowerCase(),
  };
}

async function workflowsIn(root: string): Promise<Pick<ExistingProject, "workflows" | "unreadableWorkflows">> {
  const names = await listFiles(join(root, WORKFLOWS_FOLDER)).catch((error: unknown) => {
    throw new Failure("file", messageOf(error));
  });
  const paths = names.map((name) => `${WORKFLOWS_FOLDER}/${name}`).filter(isWorkflowPath);
  const read = await inParallel(paths.sort(), async (path) =>
    readWorkflow(path, (await readText(join(root, path))) ?? ""),
  );
  return {
    workflows: read.filter((one) => one !== null),
    unreadableWorkflows: paths.filter((_, index) => !read[index]),
  };
}
