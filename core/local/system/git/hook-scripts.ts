import { shellWord } from "../../../base/strings.js";

export const MARK = "# Written by `teamgate hook install`.";
export const KEPT = ".before-teamgate";

export type HookName = "commit-msg" | "pre-push";

/** The Node program and the script that start this CLI. */
export type Launch = readonly [node: string, cli: string];

/**
 * Git ignores Husky's `_` folder, so a new worktree has no hooks until its first install. `git worktree add` runs this
 * script of the checkout that it was called from, inside the new worktree.
 */
export const HUSKY_WORKTREE_LINES = `# Teamgate: give a new worktree its hooks before its first install.
[ ! -d .husky ] || [ -d .husky/_ ] || cp -R "$(dirname "$0")/_" .husky/_
`;

export interface HookScript {
  name: HookName;
  /** Null for a script that may be committed. It reads the two paths from git's configuration instead. */
  launch: Launch | null;
  /** The command that runs the hook that was there before. */
  earlier: string;
  /** Whether other repositories use the same hooks folder. */
  isShared: boolean;
}

/** A hook has fallbacks because its folder may be shared between machines, and a git GUI may have no Node on PATH. */
export function hookScript({ name, launch, earlier, isShared }: HookScript): string {
  const [node, cli] = launch?.map(shellWord) ?? ["node", "cli"].map((key) => `"$(git config teamgate.${key} || :)"`);
  const start = `#!/bin/sh
${MARK}
run_teamgate() {
  node=${node}
  [ -x "$node" ] || node=node
  for cli in ${cli} node_modules/teamgate/dist/cli/teamgate.js; do
    [ ! -f "$cli" ] || exec "$node" "$cli" "$@"
  done
  if command -v teamgate >/dev/null; then exec teamgate "$@"; fi`;
  if (name === "commit-msg")
    return `${start}
  echo 'teamgate was not found, so this message is unchecked: run "teamgate hook install" again' >&2
}
${earlier} || exit
run_teamgate hook run -- "$1"
`;
  return `${start}
  echo 'teamgate was not found, so nothing was pushed: install it, then run "teamgate hook install --push"' >&2
  exit 2
}
refs=$(cat)
print_refs() { [ -z "$refs" ] || printf '%s\\n' "$refs"; }
print_refs | { ${earlier}; } || exit
${isShared ? "[ -f .github/teamgate.yml ] || exit 0\n" : ""}# Git gives no refs when it has nothing to push.
[ -n "$refs" ] || exit 0
print_refs | run_teamgate push-gate --hook
`;
}

/** The command that runs the earlier hook, whose text is `earlier`, if it is still there. */
export function callOf(earlier: string | null, isHusky: boolean): string {
  const kept = `"$0${KEPT}"`;
  if (isHusky) return `[ ! -f ${kept} ] || sh -e ${kept} "$@"`;
  // A script shared by several hooks reads `$0` to tell which one it is, so it must still see its original name.
  const shell = /^#! ?(\/[\w/]+\/(?:env )?(?:ba|da|z)?sh(?: -[a-z]+)?)\n/.exec(earlier ?? "")?.[1];
  const readsItsName = shell && /basename|\$\{0##/.test(earlier ?? "");
  return `[ ! -x ${kept} ] || ${readsItsName ? `${shell} -c '. ${kept}' "$0"` : kept} "$@"`;
}
