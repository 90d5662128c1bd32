import { expect, test } from "vitest";
import { fakeApi } from "./fake-api.js";

const fast = { contract: false };

test("a renamed account keeps its id, its role and what it wrote, and its old login is another account", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const pr = repo.openPull({ head: "a" });
  pr.approve("maintainer");
  pr.comment("agents", "Hello").react("maintainer", "+1");
  const user = { id: github.accountId("maintainer"), login: "owner" };
  github.renameAccount("maintainer", "owner");
  expect(await app.data("GET ~/pulls/1/reviews")).toMatchObject([{ user }]);
  expect(pr.comments[0].reactors("+1")).toEqual(["owner"]);
  expect(await app.data("GET ~/collaborators/owner/permission")).toMatchObject({ permission: "admin", user });
  expect(github.accountId("maintainer")).not.toBe(user.id);
});

test("renaming the default branch takes its pull requests along, and closes those from a renamed head", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const pr = repo.openPull({ head: "a" });
  github.outbox.take();
  repo.renameBranch("main", "trunk");
  expect([(await app.data("GET ~")).default_branch, pr.base, pr.state, repo.tip("main")]).toEqual([
    "trunk",
    "trunk",
    "open",
    undefined,
  ]);
  expect(github.outbox.take("repository.edited")[0].payload.changes).toEqual({ default_branch: { from: "main" } });
  repo.renameBranch("a", "b");
  expect(pr.state).toBe("closed");
});

test("commit comments can be switched off, annotations refused, and tokens revoked", async () => {
  const { github, repo, app, client } = await fakeApi(fast, { hasCommitComments: false });
  expect(await app.status(`POST ~/commits/${repo.tip()}/comments`, { body: "Hello" })).toBe(403);
  github.faults.refuseAnnotations();
  const post = (annotations) =>
    app.status("POST ~/check-runs", { name: "gate", head_sha: repo.tip(), output: { annotations } });
  expect([await post([{ path: "a" }]), await post([])]).toEqual([422, 201]);
  github.revokeTokens();
  expect([await app.status("GET ~"), await client(repo.installationToken()).status("GET ~")]).toEqual([401, 200]);
});

test("mutations share the hourly limit on created items with REST, and queries do not", async () => {
  const { github, repo, app } = await fakeApi({ ...fast, rateLimits: { contentPerHour: 1 } });
  const { id } = repo.openPull({ head: "a" }).inline("maintainer", { path: "a", body: "No" });
  await app.graphql(`mutation { resolveReviewThread(input: { threadId: "${id}" }) { thread { id } } }`);
  expect(await app.graphql("{ viewer { login } }")).toEqual({ data: { viewer: { login: "teamgate[bot]" } } });
  expect(await app.status("POST ~/issues", { title: "Red" })).toBe(403);
  github.clock.advance(3_600_000);
  expect(await app.status("POST ~/issues", { title: "Red" })).toBe(201);
});

test("a ruleset stops merges only while it is active, and only an administrator can switch it", async () => {
  const { github, repo, app, client } = await fakeApi(fast);
  repo.require("main", ["fix"]);
  const admin = client(github.userToken("maintainer"));
  const set = (who, enforcement) => who.status(`PUT ~/rulesets/${repo.rulesets[0].id}`, { enforcement });
  const [first, second] = ["a", "b"].map((head) => repo.openPull({ head }));
  expect([await set(app, "disabled"), first.merge().merged]).toEqual([403, false]);
  expect([await set(admin, "disabled"), first.merge().merged]).toEqual([200, true]);
  expect([await set(admin, "active"), second.merge().merged]).toEqual([200, false]);
});

test("the App can page through its failed deliveries, and have one sent again", async () => {
  const { github, repo, jwt } = await fakeApi(fast);
  repo.openPull({ head: "a" });
  github.failDeliveries();
  const failed = await jwt().octokit.paginate("GET /app/hook/deliveries", { status: "failure", per_page: 1 });
  expect(failed).toMatchObject(
    ["pull_request", "push"].map((event) => ({ event, status_code: 502, repository_id: repo.id })),
  );
  await jwt().request(`POST /app/hook/deliveries/${failed[0].id}/attempts`);
  expect(github.outbox.take()).toMatchObject([{ id: failed[0].guid }]);
});

test("a pull request's ETag holds for one token, until anything is pushed", async () => {
  const { repo, app, client } = await fakeApi(fast);
  repo.openPull({ head: "a" });
  const headers = { "if-none-match": (await app.request("GET ~/pulls/1")).headers.etag };
  const again = (who) => who.status("GET ~/pulls/1", { headers });
  expect([await again(app), await again(client(repo.installationToken()))]).toEqual([304, 200]);
  repo.commit("unrelated");
  expect(await again(app)).toBe(200);
});
