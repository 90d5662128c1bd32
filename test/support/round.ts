import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expectExit, teamgate } from "./cli.js";
import { repoAt } from "./git-repo.js";
import { launch, RUNNER } from "./local-checks.js";
import { signedCommit } from "./team.js";

export const ROUND_GATES = {
  test: RUNNER,
  suite: 'echo run >> "$OUT/suites"; ! grep -rq BROKEN src',
  notify: 'cat >> "$OUT/told"',
};
export const INSTALLER = { install: 'echo {version} > "$OUT/running"', version: 'cat "$OUT/running"' };

/** The commands of a round, in a checkout. `$OUT` is a folder for the traces of configured commands. */
export function roundIn(dir, out, extra = {}) {
  const env = { OUT: out, TMPDIR: out, TZ: "UTC", ...extra };
  const argsOf = (line, more) => [...line.split(" "), ...more, "--json"];
  const worktree = (seat) => repoAt(`${dir}.worktrees/round-1/${seat}`);
  const recordPath = join(dir, ".git/teamgate/rounds/0001.jsonl");
  // A line that is being written is not yet an event.
  const lines = (path) => readFileSync(path, { encoding: "utf8", flag: "a+" }).split("\n").slice(0, -1);
  return {
    env,
    worktree,
    recordPath,
    /** Runs a command that must end in this exit, and gives its JSON. */
    async run(exit, line, ...more) {
      const result = await teamgate(argsOf(line, more), { cwd: dir, env });
      expectExit(result, exit);
      return result.json;
    },
    launch: (line, ...more) => launch(argsOf(line, more), dir, env),
    build: (seat, files) => worktree(seat).commit(signedCommit(`Work by ${seat}`, seat), files),
    events: (type) =>
      lines(recordPath)
        .map((line) => JSON.parse(line))
        .filter((event) => event.type === type),
    trace: (name) => lines(join(out, name)),
  };
}
