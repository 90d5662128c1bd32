import { execaSync } from "execa";
import { expect, it } from "vitest";
import { markdownOf } from "../../../../core/base/markdown.js";
import { signaturesVerdict } from "../../../../core/gates/signatures/report.js";
import { checkCommits } from "../../../../core/gates/signatures/rules/check.js";
import { loadPolicy } from "../../../../core/policy/load-policy.js";
import { CLI, cleanEnvironment } from "../../../support/cli.js";
import { gitRepo } from "../../../support/git-repo.js";
import { signedCommit, TEAM_FILE } from "../../../support/team.js";

const { policy } = await loadPolicy({ read: async (path) => (path === ".github/team.yaml" ? TEAM_FILE : null) });
const SIGNATURE = "Agent: Claude Opus 5 · implementer";

function check(repo) {
  const commits = repo
    .git("log", "--reverse", "--topo-order", "-z", "--format=%H %P%n%B", "main..HEAD")
    .split("\0")
    .filter(Boolean)
    .map((entry) => {
      const [hash, ...parents] = entry.split("\n", 1)[0].split(" ");
      return { hash, parentCount: parents.length, authorEmail: "", message: entry.slice(entry.indexOf("\n") + 1) };
    });
  return signaturesVerdict({ commits: checkCommits(commits, policy), pull: null, patternsOnly: null }, policy);
}

function paste(repo, verdict, env = {}) {
  const script = [...markdownOf(verdict.details).matchAll(/^```sh\n([\s\S]*?)\n```$/gm)]
    .map(([, commands]) => commands)
    .join("\n");
  const options = { cwd: repo.dir, env: cleanEnvironment({ ...env, NODE: process.execPath, CLI }), extendEnv: false };
  return execaSync("sh", ["-c", `teamgate() { "$NODE" "$CLI" "$@"; }\n${script}`], { ...options, reject: false });
}

function branchWith(messages) {
  const repo = gitRepo();
  repo.commit("Start", { ".github/team.yaml": TEAM_FILE });
  repo.git("switch", "-q", "-c", "it's/$(work)");
  for (const [index, message] of messages.entries()) repo.commit(message, { [`${index}.txt`]: "x" });
  return repo;
}

it("prints commands that repair forbidden text and every unsigned commit when pasted, and change no file", () => {
  const repo = branchWith([
    "No signature",
    signedCommit("Fine"),
    `In prose\n\nCloses #1\n${SIGNATURE}`,
    `Misplaced\n\n${SIGNATURE}\n\nCo-authored-by: It's $(id) <a@example.com>`,
    `Leaks\n\n${SIGNATURE}\nClaude-Session: https://claude.ai/code/session_1`,
    `SECRET-1 in the subject\n\n${SIGNATURE}`,
    "Ends in a link\n\nhttps://example.com/why",
    "Has a divider\n\n---\nnotes",
  ]);
  repo.git("switch", "-q", "main");
  repo.commit("Elsewhere, and unsigned", { "b.txt": "b" });
  repo.git("switch", "-q", "-");
  repo.git("merge", "-q", "--no-edit", "main");
  const tree = repo.git("rev-parse", "HEAD^{tree}");

  expect(paste(repo, check(repo)).stderr).toBe("");
  expect(check(repo)).toMatchObject({ state: "passed", headline: ["Passed: 9 commits"] });
  expect(repo.git("rev-parse", "HEAD^{tree}")).toBe(tree);
  expect(repo.git("branch", "--show-current")).toBe("it's/$(work)");
  expect(repo.git("log", "-1", "--grep=Misplaced", "--format=%(trailers)")).toBe(
    `Co-authored-by: It's $(id) <a@example.com>\n${SIGNATURE}`,
  );
});

it("changes nothing while no seat is chosen", () => {
  const repo = branchWith(["No signature"]);
  const head = repo.git("rev-parse", "HEAD");
  expect(paste(repo, check(repo)).failed).toBe(true);
  expect([repo.git("rev-parse", "HEAD"), repo.git("branch", "--show-current")]).toEqual([head, "it's/$(work)"]);
});

it("signs as the seat that TEAMGATE_SEAT names", () => {
  const repo = branchWith(["No signature"]);
  paste(repo, check(repo), { TEAMGATE_SEAT: "claude" });
  expect(check(repo).state).toBe("passed");
});
