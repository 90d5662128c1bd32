import { Probot, ProbotOctokit } from "probot";
import { expect, test } from "vitest";
import { fakeApi } from "./fake-api.js";
import { faultInWebhook, ROUTE_PERMISSIONS } from "./github/index.js";

test("every route and every event agrees with GitHub's descriptions", async () => {
  const { github, repo, client, app } = await fakeApi();
  const admin = client(github.userToken("maintainer"));
  const Octokit = ProbotOctokit.defaults({ throttle: { enabled: false }, retry: { enabled: false } });
  const probot = new Probot({
    appId: github.app.id,
    privateKey: github.privateKey,
    baseUrl: github.url,
    Octokit,
    logLevel: "fatal",
  });
  const jwt = await probot.auth();
  for (const path of [
    "/app",
    "/app/installations",
    `/app/installations/${repo.installationId}`,
    "/repos/acme/web/installation",
  ])
    await jwt.request(`GET ${path}`);
  await (await probot.auth(repo.installationId)).request("GET /installation/repositories");

  github.createRepo("acme/api", { installed: false }).install();
  github.createRepo("other/api", { installed: false }).install();
  const pr = repo.openPull({ head: "topic/a", draft: true, autoMerge: true, stackBase: "main" });
  pr.ready();
  const sha = pr.push();
  pr.approve("maintainer").dismiss();
  const place = { path: "changes/topic-a.txt", line: 1, body: "Why?" };
  const review = pr.requestChanges("maintainer", "No", [place]);
  const [thread] = review.threads;
  thread.resolve("agents");
  thread.unresolve("maintainer");
  const [atReview, atInline] = [`~/pulls/1/reviews/${review.id}`, `~/pulls/comments/${thread.comment.id}`];
  await app.graphql("{ viewer { login } }");
  const run = repo.runWorkflow({ branch: "topic/a", jobs: ["test"] });
  const failed = repo.runWorkflow({ conclusion: "time-limit", jobs: ["test"] });
  await admin.request(`POST ~/actions/runs/${failed.id}/rerun-failed-jobs`);
  const { jobs } = await app.data(`GET ~/actions/runs/${failed.id}/attempts/1/jobs`);
  await app.request(`GET ~/check-runs/${jobs[0].id}/annotations`);
  await app.request("GET ~/activity");
  repo.deploy("main");
  github.failDeliveries(github.outbox.events.slice(-1));
  for (const route of [
    "GET /app/hook/deliveries",
    "GET /app/hook/deliveries/1",
    "POST /app/hook/deliveries/1/attempts",
  ])
    await jwt.request(route);
  repo.require("main", [], { classic: true });
  repo.commit("topic/b");
  const annotations = [{ path: "a", start_line: 1, end_line: 1, annotation_level: "failure", message: "m" }];
  const check = await app.data("POST ~/check-runs", {
    name: "gate",
    head_sha: sha,
    output: { title: "t", summary: "s", annotations },
  });
  const comment = await app.data("POST ~/issues/1/comments", { body: "hello" });
  const blob = await app.data("POST ~/git/blobs", { content: "x" });
  const tree = await app.data("POST ~/git/trees", {
    tree: [{ path: "a/b", mode: "100644", type: "blob", sha: blob.sha }],
  });
  const commit = await app.data("POST ~/git/commits", { message: "m", tree: tree.sha });
  const conditions = { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } };
  const ruleset = await admin.data("POST ~/rulesets", {
    name: "r",
    enforcement: "active",
    conditions,
    rules: [{ type: "deletion" }],
  });
  repo.require("main", ["gate"], { appId: github.app.id });
  const writes = {
    [`PATCH ~/check-runs/${check.id}`]: { conclusion: "success" },
    [`POST ~/statuses/${sha}`]: { state: "success" },
    [`POST ~/commits/${sha}/comments`]: { body: "note" },
    [`PATCH ~/issues/comments/${comment.id}`]: { body: "edited" },
    [`POST ~/issues/comments/${comment.id}/reactions`]: { content: "+1" },
    "POST ~/git/refs": { ref: "refs/heads/state/x", sha: commit.sha },
    "PATCH ~/git/refs/heads/state/x": { sha, force: true },
    "DELETE ~/git/refs/heads/state/x": {},
    "POST ~/issues": { title: "Red", labels: ["red"] },
    "PATCH ~/issues/2": { state: "closed", body: "b" },
    "POST ~/issues/1/labels": { labels: ["a", "b"] },
    "DELETE ~/issues/1/labels/a": {},
    "POST ~/pulls": { title: "t", head: "topic/b", base: "main" },
    "PATCH ~/pulls/3": { base: "topic/a", title: "u", state: "closed" },
    "POST ~/pulls/1/reviews": { event: "APPROVE" },
    [`PUT ${atReview}`]: { body: "Not yet" },
    [`PUT ${atReview}/dismissals`]: { message: "Done" },
    "POST ~/pulls/1/comments": { ...place, commit_id: sha },
    [`POST ~/pulls/1/comments/${thread.comment.id}/replies`]: { body: "Because" },
    [`PATCH ${atInline}`]: { body: "Why not?" },
    [`POST ${atInline}/reactions`]: { content: "eyes" },
    "POST ~/issues/1/reactions": { content: "+1" },
  };
  for (const [route, body] of Object.entries(writes)) await app.request(route, body);
  await admin.request(`PUT ~/rulesets/${ruleset.id}`, { name: "s" });
  const reads = `/apps/teamgate /orgs/acme/installations /user /users/agents /rate_limit ~ ~/collaborators/agents/permission
    ~/contents ~/contents/README.md ~/git/ref/heads/topic/a ~/git/matching-refs/heads ~/git/trees/${sha}?recursive=1
    ~/git/blobs/${blob.sha} ~/git/commits/${sha} ~/compare/main...topic/a ~/commits ~/commits/topic/a ~/commits/${sha}/pulls
    ~/commits/${sha}/branches-where-head ~/commits/${sha}/comments ~/commits/topic%2Fa/check-runs ~/commits/topic/a/status
    ~/commits/${sha}/statuses ~/branches ~/branches/topic/a ~/branches/main/protection ~/rules/branches/main ~/rulesets
    ~/rulesets/${ruleset.id} ~/issues?state=all ~/issues/1 ~/issues/1/labels ~/issues/1/events ~/issues/1/comments
    ~/issues/comments ~/issues/comments/${comment.id} ~/issues/comments/${comment.id}/reactions ~/pulls ~/pulls/1 ~/pulls/1/files ~/pulls/1/commits
    ~/pulls/1/reviews ~/check-runs/${check.id} ~/check-runs/${check.id}/annotations ~/check-suites/${check.check_suite.id}
    ~/check-suites/${check.check_suite.id}/check-runs ~/actions/runs ~/actions/runs/${run.id} ~/actions/runs/${run.id}/jobs
    ~/actions/workflows ~/actions/workflows/ci.yml/runs
    ${atReview} ${atReview}/comments ${atInline} ${atInline}/reactions ~/pulls/comments ~/pulls/1/comments ~/issues/1/reactions
    ~/actions/runs/${failed.id}/attempts/1 ~/actions/jobs/${jobs[0].id} ~/actions/workflows/ci.yml ~/deployments`;
  for (const path of reads.split(/\s+/)) await admin.request(`GET ${path}`);
  await app.request(`DELETE ~/issues/comments/${comment.id}`);
  await app.request(`DELETE ${atInline}`);
  await admin.request(`DELETE ~/rulesets/${ruleset.id}`);
  pr.rerun("gate");
  pr.rerun();
  pr.enqueue();
  pr.close();
  pr.reopen();
  await app.request("PUT ~/pulls/1/merge", { sha });
  repo.renameBranch("main", "trunk");
  const { webUrl: url, app: granted } = github;
  const manifest = { name: "Gate", url, redirect_url: url, hook_attributes: { url } };
  const grants = { default_permissions: granted.permissions, default_events: granted.events };
  const back = new URL(github.registerApp(url, { ...manifest, ...grants }));
  await client().request(`POST /app-manifests/${back.searchParams.get("code")}/conversions`);

  expect(new Set(github.calls.list.map((call) => call.route))).toEqual(new Set(Object.keys(ROUTE_PERMISSIONS)));
  const events = github.outbox.take();
  expect(new Set(events.map((event) => event.name))).toEqual(
    new Set([...github.app.events, "installation", "installation_repositories", "repository", "create", "delete"]),
  );
  expect(
    events.map((event) => [event.name, event.action, faultInWebhook(event)]).filter(([, , fault]) => fault),
  ).toEqual([]);
});

test("an unknown route, an unknown parameter and a malformed body are each recorded", async () => {
  const { github, repo, app } = await fakeApi();
  expect(await app.status("GET ~/nothing")).toBe(404);
  expect(await app.status("GET ~/pulls?colour=red")).toBe(200);
  expect(await app.status(`POST ~/statuses/${repo.tip()}`, { state: "green" })).toBe(422);
  expect(github.violations.splice(0)).toEqual(
    ["no such route", "colour", "/state"].map((text) => expect.stringContaining(text)),
  );
});
