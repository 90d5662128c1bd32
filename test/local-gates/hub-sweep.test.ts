import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit } from "../support/cli.js";
import { tempDir } from "../support/git-repo.js";
import { gatedRepo, isAlive, pause, RUNNER, until } from "../support/local-checks.js";

const HUB = { HUB_IMPORTERS: "1" };
const FILES = {
  "src/hub.ts": "",
  "test/good.test.ts": 'import "../src/hub.js";',
  "test/the bad.test.ts": 'import "../src/hub.js"; // FAIL',
};
const idle = (repo) =>
  until(() => repo.notesIn("hub-sweep/queue").length + repo.notesIn("hub-sweep/running").length === 0);

function queue(repo, branch, files, key = "key") {
  const meta = `branch=${branch}\r\nsha=${repo.git("rev-parse", branch)}\r\ntop=${repo.dir}\r\n`;
  repo.writeNotes({ [`hub-sweep/queue/${key}/meta`]: meta, [`hub-sweep/queue/${key}/files`]: files.join("\r\n") });
  return ["hub-sweep", join(repo.notes, "hub-sweep/queue", key), "--json"];
}

it("is queued once, tests the queued commit, and frees its slot before it tells", async () => {
  const notify = `ls .git/teamgate | grep heavy >> "$OUT/told"; echo {message} >> "$OUT/told"`;
  const repo = gatedRepo({ install: pause("installing"), notify }, FILES);
  const sha = repo.commit("Change the hub", { "src/hub.ts": "1" });
  expect((await repo.run(["light-check", "--json"], { ...HUB, LIGHT_NO_HUB_SWEEP: "1" })).json.sweep).toBeNull();
  const [{ json }] = await Promise.all([1, 2].map(() => repo.run(["light-check", "--json"], HUB)));
  await until(() => repo.trace("installing").length > 0);

  const folder = `hub-sweep/queue/${json.sweep}`;
  expect(json.sweep).toMatch(new RegExp(`^feat_x-${sha.slice(0, 12)}-[0-9a-f]{12}$`));
  expect(repo.notesIn(folder).sort()).toEqual(["files", "hubs", "meta", "pid"]);
  expect(repo.note(`${folder}/files`)).toBe("test/good.test.ts\ntest/the bad.test.ts\n");
  expect(repo.note(`${folder}/hubs`)).toBe("src/hub.ts (2 direct test importers)\n");
  expect(repo.note(`${folder}/meta`)).toContain(`branch=feat/x\nsha=${sha}\ntop=${repo.dir}\ncreated=`);
  expectExit(await repo.run(["hub-sweep", join(repo.notes, folder), "--json"]), "hub-sweep.skipped");

  repo.write({ "test/the bad.test.ts": "fixed here, but not in the commit" });
  repo.letGo();
  await idle(repo);
  expect(repo.note("hub-sweep/RED-feat_x")).toBe(
    `branch feat/x\n${sha}\ntest/the bad.test.ts\nno merge of this branch into the integration branch until understood\n`,
  );
  expect(repo.note(`hub-sweep/feat_x-${sha}.md`)).toMatch(
    /verdict: RED.*1 pass, 1 fail.*Failures by file\n\n {4}test\/the bad.*Hub modules\n\n {4}src\/hub\.ts.*Timings/s,
  );
  expect(repo.trace("told")).toEqual([expect.stringContaining("hub sweep RED on feat/x")]);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);

  repo.git("checkout", ".");
  await repo.run(["light-check"], HUB);
  expect([repo.notesIn("hub-sweep/queue"), repo.trace("installing").length]).toEqual([[], 1]);
});

it("is started again after any kill", async () => {
  const repo = gatedRepo({ test: `${pause("pid")}; ${RUNNER}` }, FILES);
  const sha = repo.commit("Work");
  const args = queue(repo, "feat/x", ["test/good.test.ts"]);
  const signals = { SIGINT: "hub-sweep.interrupted", SIGTERM: "hub-sweep.terminated", SIGKILL: null };
  for (const [index, [signal, exit]] of Object.entries(signals).entries()) {
    const sweep = repo.launch(args);
    await until(() => repo.trace("pid").length > index);
    const result = await sweep.stop(signal);
    if (exit) expectExit(result, exit);
  }
  await until(() => !repo.trace("pid").some(isAlive));
  expect(repo.note(`hub-sweep/feat_x-${sha}.md`)).toContain("error: stopped by SIGTERM");

  repo.letGo();
  await repo.run(["light-check"]);
  await idle(repo);
  expect(repo.note(`hub-sweep/feat_x-${sha}.md`)).toContain("verdict: GREEN");
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
});

it("keeps a/b and a_b apart, and writes the shared marker for the integration tip", async () => {
  const repo = gatedRepo({}, FILES);
  repo.commit("Work");
  for (const branch of ["a/b", "a_b"]) repo.git("branch", branch);
  for (const [key, branch] of ["a/b", "a_b", "main"].entries()) {
    const result = await repo.run(queue(repo, branch, ["test/the bad.test.ts"], `k${key}`), {}, { cwd: tempDir() });
    expectExit(result, "hub-sweep.red");
  }
  const { markers } = (await repo.run(["red", "list", "--json"])).json;
  expect(markers.map(({ name, branch }) => [name, branch])).toEqual([
    ["hourly-suite/RED", null],
    ["hub-sweep/RED-a_b", "a/b"],
    [expect.stringMatching(/^hub-sweep\/RED-a_b~\w+$/), "a_b"],
  ]);
});

it("is an error with no marker when no slot comes free, and can then run again", async () => {
  const repo = gatedRepo({ test: `test -e node_modules/dep && { ${RUNNER}; }` }, FILES);
  repo.write({ "node_modules/dep": "" });
  const owner = `${process.pid}\n`;
  repo.writeNotes({ "heavy-run.lock/owner": owner, "heavy-run-2.lock/owner": owner, "heavy-run-3.lock/owner": owner });
  const full = await repo.run(queue(repo, "feat/x", ["test/good.test.ts"]), { HUB_SWEEP_SLOT_TRIES: "0" });
  expectExit(full, "hub-sweep.error");
  expect(full.json).toMatchObject({ marker: null, message: expect.stringContaining("every heavy slot busy") });

  repo.writeNotes({ "heavy-run-3.lock/owner": null });
  expectExit(await repo.run(queue(repo, "feat/x", ["test/good.test.ts"])), "hub-sweep.green");
  expectExit(await repo.run(["hub-sweep", repo.dir, "--json"]), "hub-sweep.no-queue");
  repo.write({ ".github/teamgate.yml": "gates: { tset: x }" });
  expectExit(await repo.run(queue(repo, "feat/x", ["x"])), "hub-sweep.file-invalid");
  const outside = tempDir();
  repo.writeNotes({ "hub-sweep/queue/key/meta": `branch=x\nsha=${repo.start}` });
  const args = ["hub-sweep", join(repo.notes, "hub-sweep/queue/key"), "--json"];
  expectExit(await repo.run(args, {}, { cwd: outside }), "hub-sweep.not-a-repo");
});
