import { expect, test } from "vitest";
import { fakeApi } from "./fake-api.js";

const fast = { contract: false };
const sizeOf = (path) => async (app) => (await app.data(`GET ~/${path}`)).length;
const pullField = (pick) => async (app) => pick(await app.data("GET ~/pulls/1"));

test.each([
  ["ref", ({ repo }) => repo.commit("main"), async (app) => (await app.data("GET ~/git/ref/heads/main")).object.sha],
  ["comments", ({ pr }) => pr.comment("agents", "Hello"), sizeOf("issues/1/comments")],
  ["comments", ({ pr }) => pr.comment("agents", "Hello"), sizeOf("issues/comments")],
  ["reviews", ({ pr }) => pr.inline("maintainer", { path: "a", body: "No" }), sizeOf("pulls/1/comments")],
  ["body", ({ pr }) => pr.edit({ body: "New" }), pullField(({ body }) => body)],
  ["head", ({ pr }) => pr.push(), pullField(({ head }) => head.sha)],
  ["new-pull", ({ repo }) => repo.openPull({ head: "b" }), (app) => app.status("GET ~/pulls/2")],
  ["open-list", ({ repo }) => repo.openPull({ head: "b" }), sizeOf("pulls")],
])("a lag of kind %s hides a change for its time", async (kind, change, read) => {
  const { github, repo, app } = await fakeApi(fast);
  const pr = repo.openPull({ head: "a" });
  const before = await read(app);
  github.lags.start(kind, { ms: 60_000 });
  change({ repo, pr });
  expect(await read(app)).toEqual(before);
  github.clock.advance(60_000);
  expect(await read(app)).not.toEqual(before);
});

test("a merged commit leads to no pull request until the lag is released", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const lag = github.lags.start("commit-pulls");
  const read = sizeOf(`commits/${repo.openPull({ head: "a" }).merge({ method: "rebase" }).sha}/pulls`);
  expect(await read(app)).toBe(0);
  lag.release();
  expect(await read(app)).toBe(1);
});

test("GraphQL lags too, while other refs and all writes see the truth", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const before = repo.tip();
  github.lags.start("ref", { only: "main" });
  repo.commit("main");
  const other = repo.commit("other");
  const { data } = await app.graphql(`{ repository(owner: "acme", name: "web") {
    main: object(expression: "main") { oid } other: object(expression: "other") { oid } } }`);
  expect(data.repository).toEqual({ main: { oid: before }, other: { oid: other } });
  expect(await app.status("PATCH ~/git/refs/heads/main", { sha: before })).toBe(422);
});

test("random lags and stray 404s hit some reads, and the same ones for the same seed", async () => {
  async function play() {
    const { github, repo, app } = await fakeApi(fast);
    github.lags.random({ rate: 0.5, seed: 2, ms: 60_000 });
    github.faults.stray404s({ rate: 0.5, seed: 2 });
    const seen = [];
    for (let round = 0; round < 10; round++) {
      repo.commit(`b${round}`);
      seen.push([await app.status(`GET ~/branches/b${round}`), await app.status("GET ~/contents/README.md")]);
    }
    return seen;
  }
  const seen = await play();
  for (const column of [0, 1]) expect(new Set(seen.map((row) => row[column]))).toEqual(new Set([200, 404]));
  expect(await play()).toEqual(seen);
});

test("a late write fails at once, and lands on top of a newer one", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const post = (state) => app.status(`POST ~/statuses/${repo.tip()}`, { context: "gate", state });
  const slow = github.faults.late("/statuses/");
  expect([await post("success"), await post("failure")]).toEqual([504, 201]);
  expect(repo.result("main", "gate").state).toBe("failure");
  slow.land();
  expect(repo.result("main", "gate").state).toBe("success");
});

test("a delayed call is overtaken by a later one", async () => {
  const { github, app } = await fakeApi(fast);
  await app.request("GET ~");
  github.calls.reset();
  github.faults.delay(300, "/pulls");
  await Promise.all([app.request("GET ~/pulls"), app.request("GET ~/issues")]);
  expect(github.calls.list.map(({ path }) => path.split("/").at(-1))).toEqual(["issues", "pulls"]);
});
