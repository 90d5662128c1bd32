import { execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { expect, it } from "vitest";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";

const TEAM = ".agents/team.yaml";
const [CLAUDE, CODEX] = ["Agent: Claude Opus 5 · implementer", "Agent: GPT 6 · implementer"];
const run = (repo, line, env) => teamgate([...line.split(" "), "--json"], { cwd: repo.dir, env });

function branchWith(messages, name = "topic") {
  const repo = gitRepo({ [TEAM]: TEAM_FILE });
  repo.commit("Start, unsigned");
  repo.git("switch", "-q", "-c", name);
  for (const [index, message] of messages.entries()) repo.commit(message, { [`${index}.txt`]: "x" });
  return repo;
}

it("signs a whole branch, and keeps its authors, dates, merges, base and working tree", async () => {
  const repo = branchWith([signedCommit("Fine"), "Plain", "#12 in the subject\n\nCo-authored-by: Zoë <z@example.com>"]);
  repo.commit("By another", {}, "--author=Zoë <z@example.com>", "--date=2020-01-02T03:04:05+05:30");
  repo.commit("By a listed person", {}, "--author=M <maintainer@example.com>");
  repo.git("switch", "-q", "main");
  const base = repo.commit("On the base, unsigned", { "b.txt": "b" });
  repo.git("switch", "-q", "topic");
  repo.git("merge", "-q", "--no-edit", "main");
  repo.write({ "0.txt": "staged", "new.txt": "untracked" });
  repo.git("add", "0.txt");
  repo.write({ "0.txt": "unstaged" });
  const state = () => [
    repo.git("log", "--graph", "--format=%T %an %ae %aI %cn %cI %s"),
    repo.git("status", "--porcelain", "--branch"),
    repo.git("diff"),
    repo.git("rev-parse", "HEAD~5"),
  ];
  const before = state();

  const result = await run(repo, "sign --as claude");
  expectExit(result, "sign.signed");
  expect(result.json.signed.map(({ subject }) => subject)).toEqual(["By another", "#12 in the subject", "Plain"]);
  expect([state(), repo.git("rev-parse", "HEAD^2")]).toEqual([before, base]);
  expect(repo.git("log", "-1", "--format=%(trailers)", "HEAD~3")).toBe(
    `Co-authored-by: Zoë <z@example.com>\n${CLAUDE}`,
  );
  expectExit(await run(repo, "commits check main..HEAD"), "commits.passed");
  expect((await run(repo, "sign")).json).toMatchObject({ ok: true, signed: [], push: null });
});

it("does not sign the commit of a bot that is listed under unsigned", async () => {
  const repo = branchWith([]);
  const bump = repo.commit("Bump", {}, "--author=B <49699333+dependabot[bot]@users.noreply.github.com>");
  repo.commit("Adapt");
  expect((await run(repo, "sign --as claude")).json.signed).toMatchObject([{ subject: "Adapt" }]);
  expect(repo.git("rev-parse", "HEAD^")).toBe(bump);
});

it("moves another seat's misplaced signature, and does not add its own", async () => {
  const repo = branchWith([`Misplaced\n\n${CODEX}\n\nMore text.`]);
  expectExit(await run(repo, "sign", { TEAMGATE_SEAT: "claude" }), "sign.signed");
  expect(repo.git("log", "-1", "--format=%B")).toBe(`Misplaced\n\nMore text.\n\n${CODEX}`);
});

it.each([
  ["forbidden text", "Leak\n\nSECRET-1", "forbidden pattern"],
  ["another model's signature", "Newer\n\nAgent: Claude Opus 5.1 · implementer", "line 3"],
  ["an indented signature of another model", "Newer\n\n  Agent: Claude Opus 5.1 · implementer", "unknown signature"],
])("signs nothing on a branch with %s", async (_, message, said) => {
  const repo = branchWith(["Plain", message]);
  const head = repo.git("rev-parse", "HEAD");
  const result = await run(repo, "sign --as claude");
  expectExit(result, "sign.refused");
  expect(result.json.differences).toMatchObject([{ what: expect.stringContaining(said) }]);
  expect(repo.git("rev-parse", "HEAD")).toBe(head);
});

it("gives a push that works, and forces it only when pushed commits changed", async () => {
  const repo = branchWith([signedCommit("Fine")], "it's/$(work)");
  const remote = repoAt(tempDir());
  remote.git("init", "-q", "--bare");
  repo.git("remote", "add", "origin", remote.dir);
  repo.git("push", "-q", "origin", "main", "HEAD");
  for (const isPushed of [false, true]) {
    repo.commit("Plain");
    if (isPushed) repo.git("push", "-q", "origin", "HEAD");
    const { push } = (await run(repo, "sign --as codex")).json;
    expect(push.includes("--force-with-lease")).toBe(isPushed);
    execSync(push, { cwd: repo.dir, stdio: "pipe" });
    expect(remote.git("rev-parse", "it's/$(work)")).toBe(repo.git("rev-parse", "HEAD"));
  }
});

function freshClone() {
  const remote = branchWith(["Plain"]);
  remote.git("switch", "-q", "main");
  const clone = repoAt(tempDir());
  clone.git(
    "clone",
    "-q",
    "--branch=topic",
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    remote.dir,
    ".",
  );
  return { remote, clone };
}

it("gives a push that works in a fresh clone, also after an amend", async () => {
  const { remote, clone } = freshClone();
  clone.git("commit", "-q", "--amend", "-m", "Reworded");
  const { push } = (await run(clone, "sign --as codex")).json;
  // In a fresh clone, git decides this flag by a variable that it never set.
  expect(push).not.toContain("--force-if-includes");
  execSync(push, { cwd: clone.dir, stdio: "pipe" });
  expect(remote.git("rev-parse", "topic")).toBe(clone.git("rev-parse", "HEAD"));
});

it.each(["before", "after"])("gives a push that keeps a commit of someone else's, fetched %s signing", async (when) => {
  const { remote, clone } = freshClone();
  remote.git("switch", "-q", "topic");
  const theirs = remote.commit("Theirs");
  remote.git("switch", "-q", "main");
  if (when === "before") clone.git("fetch", "-q");
  const { push } = (await run(clone, "sign --as codex")).json;
  clone.git("fetch", "-q");
  expect(() => execSync(push, { cwd: clone.dir, stdio: "pipe" })).toThrow(/rejected/);
  expect(remote.git("rev-parse", "topic")).toBe(theirs);
});

it("asks for the base of a stacked branch, and then leaves the lower branch's commits alone", async () => {
  const repo = branchWith(["Lower"]);
  repo.git("switch", "-q", "-c", "upper");
  repo.commit("Upper");
  expectExit(await run(repo, "sign --as claude"), "sign.base");
  expectExit(await run(repo, "sign --as claude --base nowhere"), "sign.base");
  expect((await run(repo, "sign --as claude --base topic")).json.signed).toMatchObject([{ subject: "Upper" }]);
  expect(repo.git("rev-parse", "HEAD^")).toBe(repo.git("rev-parse", "topic"));
});

it("neither guesses a seat nor signs as a model that is not running", async () => {
  const repo = branchWith(["Plain"]);
  expectExit(await run(repo, "sign"), "sign.seat");
  expectExit(await run(repo, "sign --as cloude"), "sign.seat");
  expectExit(await run(repo, "sign --as claude", { TEAMGATE_MODEL: "claude-opus-5-1" }), "sign.seat");
});

it("says why it cannot start", async () => {
  const expectFailure = async (repo, id) => expectExit(await run(repo, "sign --as claude"), `sign.${id}`);
  await expectFailure({ dir: tempDir() }, "not-a-repo");
  const repo = branchWith(["One", "Two"]);
  const shallow = repoAt(tempDir());
  shallow.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${repo.dir}`, ".");
  shallow.git("remote", "set-head", "origin", "main");
  expectExit(await run(shallow, "sign --as claude --base origin/main"), "sign.range");
  const home = repoAt(tempDir());
  const folder = `web-${createHash("sha256").update(repo.dir).digest("hex").slice(0, 12)}`;
  home.write({ [`.config/team/${folder}/ledger.json`]: "[{}]" });
  expectExit(await run(repo, "sign", { HOME: home.dir }), "sign.ledger");
  repo.git("config", "i18n.commitEncoding", "ISO-8859-1");
  repo.commit("In another encoding");
  await expectFailure(repo, "message");
  repo.write({ [TEAM]: TEAM_FILE.replace("identity:", "identity:\n  since: nowhere") });
  await expectFailure(repo, "since-missing");
  repo.git("switch", "-q", "--detach");
  await expectFailure(repo, "no-branch");
  repo.write({ [TEAM]: "seats: [" });
  await expectFailure(repo, "file-invalid");
  repo.write({ [TEAM]: null });
  await expectFailure(repo, "file");
});
