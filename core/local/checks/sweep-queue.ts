import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { Failure } from "../../base/failure.js";
import { counted } from "../../base/strings.js";
import type { Selection } from "../selection/select.js";
import type { Notes } from "../system/notes.js";
import { fileNameOf, shortHash } from "./file-names.js";
import type { LocalContext } from "./local-context.js";

export const QUEUE = "hub-sweep/queue";

export interface QueuedSweep {
  branch: string;
  commit: string;
  /** The worktree that queued it. */
  top: string;
  files: string[];
  hubs: string[];
}

/** The lock that a running sweep holds. */
export const sweepLock = (key: string): string => `hub-sweep/running/${key}`;
/** The file that records a finished sweep's verdict. */
export const sweptNote = (key: string): string => `hub-sweep/swept/${key}`;

/** Queues and starts a sweep, unless one exists for the same branch, commit and files. Returns its key, or null if nothing was deferred. */
export async function queueSweep(
  local: LocalContext,
  { branch, commit }: Pick<QueuedSweep, "branch" | "commit">,
  { deferred, hubs }: Selection,
): Promise<string | null> {
  if (deferred.length === 0) return null;
  const { notes, worktree, say } = local;
  const files = linesOf(deferred.map(({ file }) => file).sort());
  const key = `${await fileNameOf(notes, branch)}-${commit.slice(0, 12)}-${shortHash(files)}`;
  const created = new Date().toISOString();
  const isNew =
    (await notes.read(sweptNote(key))) === null &&
    (await notes.create(`${QUEUE}/${key}`, {
      files,
      hubs: linesOf(hubs.map(({ module, importers }) => `${module} (${importers} direct test importers)`)),
      meta: linesOf([`branch=${branch}`, `sha=${commit}`, `top=${worktree.root}`, `created=${created}`]),
      pid: `${process.pid}\n`,
    }));
  if (isNew) await startSweep(local, key);
  const state = isNew
    ? "will run in the background, without uncommitted edits"
    : "had already been queued for this commit";
  say(`${counted(deferred.length, "deferred test file")} ${state} (hub sweep ${key})`);
  return key;
}

/** Restarts sweeps that were killed. Starting one twice is harmless, because the second cannot get the lock. */
export async function restartSweeps(local: LocalContext): Promise<void> {
  for (const key of await local.notes.list(QUEUE)) {
    if (!(await local.locks.isHeld(sweepLock(key)))) await startSweep(local, key);
  }
}

/** Starts a process that outlives this one. */
async function startSweep({ notes, cli, home }: LocalContext, key: string): Promise<void> {
  const folder = `${notes.dir}/${QUEUE}/${key}`;
  const child = spawn(process.execPath, [cli, "hub-sweep", folder], { cwd: home, detached: true, stdio: "ignore" });
  await once(child, "spawn");
  child.unref();
  // The folder is gone if another sweep has just finished it.
  await writeFile(`${folder}/pid`, `${child.pid}\n`).catch(() => {});
}

export async function readQueued(notes: Notes, key: string): Promise<QueuedSweep> {
  const read = async (name: string): Promise<string[]> =>
    ((await notes.read(`${QUEUE}/${key}/${name}`)) ?? "").split(/\r?\n/).filter(Boolean);
  const [meta, files, hubs] = await Promise.all([read("meta"), read("files"), read("hubs")]);
  const field = (name: string): string =>
    meta.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1) ?? "";
  const [branch, commit, top] = [field("branch").trim(), field("sha").trim(), field("top")];
  if (branch && /^[0-9a-f]{40,64}$/.test(commit) && files.length > 0) {
    const unquoted = files.map((line) => (line.startsWith('"') ? String(JSON.parse(line)) : line));
    return { branch, commit, top, files: unquoted, hubs };
  }
  const message = `${notes.dir}/${QUEUE}/${key} is not a queued sweep: its "files" or "meta" file is missing or incomplete`;
  throw new Failure("no-queue", message, "run teamgate light-check to queue one");
}

/** A name with a line break in it is written as a JSON string. */
function linesOf(lines: readonly string[]): string {
  return lines.map((line) => `${/^"|[\r\n]/.test(line) ? JSON.stringify(line) : line}\n`).join("");
}
