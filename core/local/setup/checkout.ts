import { existsSync } from "node:fs";
import { lstat, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { InitReport } from "../../../schema/generated/reports/init.js";
import { readText } from "../../adapters/read-text.js";
import { Failure, messageOf } from "../../base/failure.js";
import { counted } from "../../base/strings.js";
import { manifestOf } from "../selection/packages.js";
import { listFiles } from "../system/disk-files.js";
import { tryGit } from "../system/git/git.js";
import { LocalHistory } from "../system/git/local-history.js";
import type { Worktree } from "../system/git/worktree.js";
import type { Setup } from "./propose-setup.js";
import type { ProjectFiles } from "./rules/gate-commands.js";
import { isWorkflowPath, readWorkflow, WORKFLOWS_FOLDER, type Workflow } from "./rules/workflows.js";

export async function workflowsIn(root: string, notes: Set<string>): Promise<Workflow[]> {
  const names = await listFiles(join(root, WORKFLOWS_FOLDER)).catch((error: unknown) => {
    throw new Failure("file", messageOf(error));
  });
  const paths = names.map((name) => `${WORKFLOWS_FOLDER}/${name}`);
  const workflows: Workflow[] = [];
  for (const path of paths.filter(isWorkflowPath).sort()) {
    const workflow = readWorkflow(path, (await readText(join(root, path))) ?? "");
    if (workflow) workflows.push(workflow);
    else notes.add(`${path} cannot be read as a workflow, so it is not among the suites`);
  }
  return workflows;
}

export function projectFilesOf({ root, read }: Worktree): ProjectFiles {
  return { manifest: manifestOf(read("package.json")), has: (path) => existsSync(join(root, path)), read };
}

/** Notes what would otherwise surprise the user at their next commit. */
export async function warningsFor(root: string, { team, policy }: Setup, since: string | null): Promise<string[]> {
  if (!team) return [];
  const own = (await tryGit(root, ["config", "user.email"])).stdout.trim().toLowerCase();
  const later = since ? await new LocalHistory(root).count([`${since}..HEAD`]) : 0;
  return [
    ...(own && policy.settings.attribution === "signature" && !policy.team.humans.has(own)
      ? [`your own address, ${own}, is not under humans; add it if no agent commits under it, or sign as a seat`]
      : []),
    ...(later > 0
      ? [`since is on the default branch, so the rules hold for this branch's ${counted(later, "commit")}`]
      : []),
  ];
}

export async function writeIfAbsent(
  root: string,
  { path, text }: Setup["files"][number],
  dryRun?: boolean,
): Promise<InitReport["files"][number]["state"]> {
  const target = join(root, path);
  if (text === null || (await lstat(target).catch(() => null))) return "kept";
  if (dryRun) return "proposed";
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, text, { flag: "wx" });
    return "written";
  } catch (error) {
    throw new Failure("file", `${path} cannot be written: ${messageOf(error)}`);
  }
}
