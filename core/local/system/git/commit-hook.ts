import { chmod, lstat, mkdir, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { readText } from "../../../adapters/read-text.js";
import { Failure } from "../../../base/failure.js";
import { git } from "./git.js";

const MARK = "# Written by `teamgate hook install`.";
const KEPT = ".before-teamgate";

export interface InstalledHook {
  path: string;
  /** The hook that was there before. */
  kept: string | null;
}

/** `launch` is the program and the arguments that start this CLI. Installing again only rewrites the script. */
export async function installCommitHook(root: string, launch: readonly [string, string]): Promise<InstalledHook> {
  const hooks = await git(root, ["rev-parse", "--path-format=absolute", "--git-path", "hooks"]);
  // Husky rewrites its own folder at every npm install, and runs the scripts one level up.
  const isHusky = basename(hooks) === "_" && basename(dirname(hooks)) === ".husky";
  const path = join(isHusky ? dirname(hooks) : hooks, "commit-msg");
  const kept = path + KEPT;
  await mkdir(dirname(path), { recursive: true });

  const [present, earlier] = await Promise.all([readText(path, "threw"), readText(kept, "threw")]);
  if (!present?.includes(MARK) && (await exists(path))) {
    if ((await exists(kept)) && earlier !== present) {
      const message = `${path} is another tool's hook, and ${kept} holds a different one`;
      throw new Failure("occupied", message, "remove or merge one of the two, then install again");
    }
    await rename(path, kept);
  }
  await writeFile(path, script(launch, callOf(await readText(kept, "threw"), isHusky)));
  await chmod(path, 0o755);
  return { path, kept: (await exists(kept)) ? kept : null };
}

function exists(path: string): Promise<boolean> {
  return lstat(path).then(Boolean, () => false);
}

function callOf(earlier: string | null, isHusky: boolean): string {
  const kept = `"$0${KEPT}"`;
  if (isHusky) return `[ ! -f ${kept} ] || sh -e ${kept} "$@"`;
  // A script shared by several hooks reads `$0` to tell which one it is, so it must still see its original name.
  const shell = /^#! ?(\/[\w/]+\/(?:env )?(?:ba|da|z)?sh(?: -[a-z]+)?)\n/.exec(earlier ?? "")?.[1];
  const readsItsName = shell && /basename|\$\{0##/.test(earlier ?? "");
  return `[ ! -x ${kept} ] || ${readsItsName ? `${shell} -c '. ${kept}' "$0"` : kept} "$@"`;
}

/** The hook has fallbacks because its folder may be shared between machines, and a git GUI may have no Node on PATH. */
function script([node, cli]: readonly [string, string], earlier: string): string {
  return `#!/bin/sh
${MARK}
${earlier} || exit

node=${quoted(node)}
[ -x "$node" ] || node=node
for cli in ${quoted(cli)} node_modules/teamgate/dist/cli/teamgate.js; do
  [ ! -f "$cli" ] || exec "$node" "$cli" hook run -- "$1"
done
if command -v teamgate >/dev/null; then exec teamgate hook run -- "$1"; fi
echo 'teamgate was not found, so this message is unchecked: run "teamgate hook install" again' >&2
`;
}

function quoted(text: string): string {
  return `'${text.replaceAll("'", `'\\''`)}'`;
}
