// `commits check` beside commitlint and a bare `git log`, as whole processes on one generated history.
// Commitlint takes most of a minute on 10,000 commits, so it runs that once; SKIP_SLOW=1 leaves it out.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { importMessages } from "../support/fast-import.js";
import { gitRepo } from "../support/git-repo.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";
import { interleaved, report, secondsOf } from "./measure.js";

const CLI = resolve("dist/cli/teamgate.js");
const COMMITLINT = resolve("node_modules/@commitlint/cli/cli.js");
const PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";
const BODY = `The list was read again for each entry, which made large folders slow.
A folder of ten thousand files took most of a minute to open, and the
window could not be moved meanwhile. Read the list once and keep it until
the watcher reports a change. Renames still clear it, because the order
of the entries depends on their names.`;

const dir = mkdtempSync(join(tmpdir(), "teamgate-bench-"));
process.on("exit", () => rmSync(dir, { recursive: true, force: true }));
gitRepo(
  { ".agents/team.yaml": TEAM_FILE, ".commitlintrc.json": '{"rules":{"trailer-exists":[2,"always","Agent:"]}}' },
  dir,
);
const messages = Array.from({ length: 100_001 }, (_, at) => signedCommit(`fix: cache listing ${at}\n\n${BODY}`));
importMessages(dir, messages);

function run(program, ...args) {
  const result = spawnSync(program, args, { cwd: dir, maxBuffer: 2 ** 30 });
  if (result.status !== 0) throw new Error(`${args.join(" ")} failed: ${result.stdout}${result.stderr}`);
  return result;
}
const node = (...args) => run(process.execPath, ...args);
// Hashes, so that no peer pays for walking to `HEAD~100000`.
const starts = Object.fromEntries(
  [1, 10_000, 100_000].map((count) => [count, `${run("git", "rev-parse", `HEAD~${count}`).stdout}`.trim()]),
);
const checkArgs = (count) => [CLI, "commits", "check", `${starts[count]}..HEAD`];
const commitlint = (count) => node(COMMITLINT, "--from", starts[count], "--to", "HEAD");
function teamgate(count) {
  const said = `${node(...checkArgs(count)).stdout}`;
  if (!said.startsWith(`${count} commit`)) throw new Error(`not every commit was checked: ${said}`);
}

const one = await interleaved(21, { teamgate: () => teamgate(1), commitlint: () => commitlint(1) });
report("1 commit: teamgate", one.teamgate, { unit: "s" });
report("1 commit: commitlint", one.commitlint, { unit: "s" });
report("1 commit: times faster than commitlint", one.commitlint / one.teamgate, { atLeast: 3.5 });

if (!process.env.SKIP_SLOW) {
  const ours = async () => (await interleaved(5, { teamgate: () => teamgate(10_000) })).teamgate;
  const [before, theirs, after] = [await ours(), await secondsOf(() => commitlint(10_000)), await ours()];
  report("10,000 commits: teamgate", (before + after) / 2, { unit: "s" });
  report("10,000 commits: commitlint", theirs, { unit: "s" });
  report("10,000 commits: times faster than commitlint", (2 * theirs) / (before + after), { atLeast: 100 });
}

const bareLog = ["log", "-z", "--format=%H%n%P%n%ae%n%B", `${starts[100_000]}..HEAD`];
const floor = {
  node: () => node("-e", "0"),
  // Into /dev/null, which is git at its fastest: no reader, and no flush after each commit.
  git: () => spawnSync("git", bareLog, { cwd: dir, stdio: "ignore", env: { ...process.env, GIT_FLUSH: "0" } }),
};
const many = await interleaved(7, { teamgate: () => teamgate(100_000), ...floor });
report("100,000 commits: teamgate", many.teamgate, { unit: "s" });
report("100,000 commits: Node's start plus git log", many.node + many.git, { unit: "s" });
report("100,000 commits: ratio", many.teamgate / (many.node + many.git), { atMost: 1.8 });
for (const flags of [[], ["--json"]]) {
  const peak = Number(`${node("--import", PEAK, ...checkArgs(100_000), ...flags).stderr}`) / 1024;
  report(`100,000 commits: Node's peak memory ${flags}`, peak, { unit: "MiB", atMost: 250 });
}

mkdirSync(join(dir, ".github"), { recursive: true });
writeFileSync(join(dir, ".github/teamgate.yml"), "attribution: any\n");
const any = await interleaved(7, { teamgate: () => node(...checkArgs(100_000)), ...floor });
report("100,000 commits, attribution: any: ratio", any.teamgate / (any.node + any.git));
