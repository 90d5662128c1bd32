// `todo` with GitHub unreachable, beside Node's own start, as whole processes.
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { gitRepo } from "../support/git-repo.js";
import { TEAM_FILE } from "../support/team.js";
import { interleaved, report } from "./measure.js";

const CLI = resolve("dist/cli/teamgate.js");
const cwd = mkdtempSync(join(tmpdir(), "teamgate-bench-"));
process.on("exit", () => rmSync(cwd, { recursive: true, force: true }));
const settings = "gates: { typecheck: exit 1, test: exit 0 }";
const repo = gitRepo({ ".github/team.yaml": TEAM_FILE, ".github/teamgate.yml": settings }, cwd);
repo.commit("Start");
repo.git("switch", "-qc", "feature");
for (let at = 0; at < 20; at += 1) repo.commit(`Change ${at}`, { "a.txt": `${at}\n` });

const env = { PATH: process.env.PATH, GITHUB_API_URL: "http://127.0.0.1:1", GITHUB_TOKEN: "unused" };
const node = (...args) => spawnSync(process.execPath, args, { cwd, env, encoding: "utf8" });
node(CLI, "light-check");
function todo() {
  const { stdout, stderr } = node(CLI, "todo");
  if (!/^2 things.*Sign 20 commits.*cannot be reached/s.test(stdout)) throw new Error(`todo said: ${stdout}${stderr}`);
}

const seconds = await interleaved(21, { todo, node: () => node("-e", "0") });
report("todo, offline", seconds.todo, { unit: "s" });
report("Node's start", seconds.node, { unit: "s" });
report("todo, offline: times Node's start", seconds.todo / seconds.node, { atMost: 3 });
