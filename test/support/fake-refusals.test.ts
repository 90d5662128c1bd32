import { once } from "node:events";
import { createServer } from "node:http";
import { createNodeMiddleware, Probot } from "probot";
import { expect, onTestFinished, test } from "vitest";
import { fakeApi } from "./fake-api.js";

const fast = { contract: false };

test("a merge needs the newest check run and status of each required name to pass, from the pinned App", async () => {
  const { github, repo, app } = await fakeApi(fast);
  repo.require("~DEFAULT_BRANCH", ["gate"], { appId: github.app.id });
  repo.require("main", ["ci"], { classic: true });
  const pr = repo.openPull({ head: "feature", fork: "outsider" });
  const gate = (conclusion) => app.request("POST ~/check-runs", { name: "gate", head_sha: pr.head, conclusion });
  repo.postCheckRun({ sha: pr.head, name: "gate" });
  expect(pr.merge().reason).toMatch(/"gate" is expected.*"ci" is expected/);
  await gate("success");
  await gate("failure");
  repo.postStatus({ sha: pr.head, context: "CI", state: "pending" });
  repo.postCheckRun({ sha: pr.head, name: "ci" });
  expect(pr.merge().reason).toMatch(/"gate" is failing.*"ci" is pending/);
  await gate("neutral");
  repo.postStatus({ sha: pr.head, context: "ci", state: "success" });
  expect(await app.status("PUT ~/pulls/1/merge", { sha: repo.tip() })).toBe(409);
  github.outbox.take();
  expect(pr.merge({ method: "squash" })).toEqual({ merged: true, sha: repo.tip() });
  expect(github.outbox.take().map(({ name, action }) => action ?? name)).toEqual(["push", "closed"]);
});

test("merge groups chain, and land in order once their own checks pass", async () => {
  const { repo } = await fakeApi(fast);
  repo.require("main", ["gate"]);
  const [first, second] = ["a", "b"].map((head) => repo.openPull({ head }).enqueue());
  expect(second.ref).toBe(`refs/heads/gh-readonly-queue/main/pr-2-${first.sha}`);
  expect(first.land().merged).toBe(false);
  for (const { sha } of [first, second]) repo.postCheckRun({ sha, name: "gate" });
  expect([second, first, second].map((group) => group.land().merged)).toEqual([false, true, true]);
  expect(repo.paths("main")).toEqual(["README.md", "changes/a.txt", "changes/b.txt"]);
});

test("a locked branch takes writes only from those who may bypass the lock", async () => {
  const { github, repo, app, client } = await fakeApi(fast);
  repo.addRuleset({
    name: "Lock",
    conditions: { ref_name: { include: ["refs/heads/teamgate/*"] } },
    rules: [{ type: "creation" }, { type: "update" }, { type: "deletion" }],
    bypass_actors: [{ actor_type: "Integration", actor_id: github.app.id }],
  });
  const writes = {
    "POST ~/git/refs": { ref: "refs/heads/teamgate/ledger", sha: repo.tip() },
    "PATCH ~/git/refs/heads/teamgate/ledger": { sha: repo.commit("next") },
    "DELETE ~/git/refs/heads/teamgate/ledger": {},
  };
  for (const [route, body] of Object.entries(writes)) {
    expect(await client(github.userToken("maintainer")).status(route, body)).toBe(422);
    expect(await app.status(route, body)).toBeLessThan(300);
  }
});

test("each kind of token reaches only what it was granted", async () => {
  const { github, repo, app, client } = await fakeApi(
    { ...fast, app: { permissions: { contents: "read" } } },
    { private: true },
  );
  github.createRepo("other/secret", { private: true });
  github.createRepo("other/open");
  const post = (token) => client(token).status(`POST ~/statuses/${repo.tip()}`, { state: "success" });
  const tokens = [
    repo.workflowToken(),
    repo.workflowToken({ readOnly: true }),
    repo.installationToken(),
    github.userToken("outsider"),
    "a.b.c",
  ];
  expect(await Promise.all(tokens.map(post))).toEqual([201, 403, 403, 404, 401]);
  expect(github.outbox.take("status")).toMatchObject([{ byWorkflow: true }]);
  expect([await app.status("GET /repos/other/secret"), await app.status("GET /repos/other/open")]).toEqual([404, 200]);
  expect(
    await client(github.userToken("agents")).status("POST ~/check-runs", { name: "x", head_sha: repo.tip() }),
  ).toBe(403);
});

test("text over GitHub's sizes is refused", async () => {
  const { repo, app } = await fakeApi(fast);
  const status = (length) =>
    app.status(`POST ~/statuses/${repo.tip()}`, { state: "error", description: "x".repeat(length) });
  const check = (output) => app.status("POST ~/check-runs", { name: "x", head_sha: repo.tip(), output });
  expect([await status(140), await status(141)]).toEqual([201, 422]);
  expect([await check({ summary: "x".repeat(65_535) }), await check({ summary: "é".repeat(32_768) })]).toEqual([
    201, 422,
  ]);
  expect(await check({ annotations: Array(51).fill({}) })).toBe(422);
});

test("a commit takes 1000 statuses of one context, and a directory lists 1000 entries", async () => {
  const files = Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`d/${n}`, ""]));
  const { github, repo, app } = await fakeApi(fast, { files });
  github.outbox.enabled = false;
  for (let n = 0; n < 999; n++) repo.postStatus({ context: "ci", state: "pending" });
  const post = (context) => app.status(`POST ~/statuses/${repo.tip()}`, { state: "success", context });
  expect([await post("ci"), await post("CI"), await post("other")]).toEqual([201, 422, 201]);
  expect(await app.data("GET ~/contents/d")).toHaveLength(1000);
});

test("rate limits refuse until their window ends, and a 304 is free", async () => {
  const { github, app } = await fakeApi({ ...fast, rateLimits: { installation: 3, contentPerMinute: 1 } });
  const { etag } = (await app.request("GET ~/pulls")).headers;
  expect(await app.status("GET ~/pulls", { headers: { "if-none-match": etag } })).toBe(304);
  await app.request("POST ~/issues", { title: "a" });
  await expect(app.request("POST ~/issues", { title: "b" })).rejects.toHaveProperty("response.headers.retry-after");
  expect([await app.status("GET ~"), await app.status("GET ~"), github.calls.quota]).toEqual([200, 403, 3]);
  github.clock.advance(3_600_000);
  expect(await app.status("POST ~/issues", { title: "b" })).toBe(201);
});

test("a fault can come before or after the write, and random ones repeat with their seed", async () => {
  const { github, repo, app } = await fakeApi(fast);
  github.faults.fail("POST /repos/acme/web/issues", { status: 502 });
  github.faults.fail("POST /repos/acme/web/issues", { reset: true, after: true });
  for (const title of ["lost", "kept"]) await expect(app.request("POST ~/issues", { title })).rejects.toThrow();
  expect([repo.issues.map(({ title }) => title), github.calls.list.map(({ status }) => status)]).toEqual([
    ["kept"],
    [502, 0],
  ]);
  const run = async () => {
    github.faults.random({ rate: 0.5, seed: 7 });
    const passed = [];
    for (let n = 0; n < 12; n++) passed.push((await app.status("GET ~")) === 200);
    return passed;
  };
  const first = await run();
  expect([new Set(first).size, await run()]).toEqual([2, first]);
});

test("Probot accepts the signature, and hears only the events its App subscribes to", async () => {
  const { github, repo } = await fakeApi({ ...fast, app: { events: ["pull_request"] } });
  const heard = [];
  const probot = new Probot({
    appId: github.app.id,
    privateKey: github.privateKey,
    secret: github.webhookSecret,
    baseUrl: github.url,
    logLevel: "fatal",
  });
  const listen = (app) => app.onAny(({ name, payload }) => heard.push(`${name}.${payload.action}`));
  const server = createServer(await createNodeMiddleware(listen, { probot })).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  repo.openPull({ head: "feature" }).push();
  expect(await github.deliver(`http://127.0.0.1:${server.address().port}/api/github/webhooks`)).toEqual([200, 200]);
  expect(heard).toEqual(["pull_request.opened", "pull_request.synchronize"]);
});
