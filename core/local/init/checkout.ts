import { existsSync } from "node:fs";
import { lstat, mkdir, readFile, writeFile } from "node:fs/promises";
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
import type { Setup } from "./propose.js";
import type { ProjectFiles } from "./rules/gate-commands.js";
import { type Source, UNKNOWN_REPOSITORY, withSource } from "./rules/source.js";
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
      ? [
          `your own address, ${own}, is not under humans, so your commits need a signature. If no agent commits under it, add it to identity.humans in the team file`,
        ]
      : []),
    ...(later > 0
      ? [
          `the rules start where this branch left the default branch, so they apply to this branch's ${counted(later, "commit")}`,
        ]
      : []),
  ];
}

/** Writes a file that is absent. Of one that exists, it changes only the placeholder, and only to a `source` given. */
export async function writeProposed(
  root: string,
  { path, text }: Setup["files"][number],
  { from: source, dryRun }: { from?: Source; dryRun?: boolean },
): Promise<InitReport["files"][number]["state"]> {
  const target = join(root, path);
  const existing = await lstat(target).catch(() => null);
  const before = source && existing?.isFile() ? await readFile(target, "utf8") : null;
  const filled = source && before?.includes(UNKNOWN_REPOSITORY) ? withSource(before, source) : before;
  const wanted = existing ? filled : text;
  if (wanted === null || wanted === before) return "kept";
  if (dryRun) return "proposed";
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, wanted, { flag: existing ? "w" : "wx" });
    return "written";
  } catch (error) {
    throw new Failure("file", `${path} cannot be written: ${messageOf(error)}`);
  }
}
