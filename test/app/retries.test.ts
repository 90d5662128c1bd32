import { Octokit } from "@octokit/rest";
import nock from "nock";
import { afterEach, describe, expect, it, onTestFinished, vi } from "vitest";
import { readOptions } from "../../app/options.js";
import { MemoryStore } from "../../app/store.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { until } from "../support/app-process.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { openWorld, RED_MARKER, replies, SIGNATURES } from "../support/world.js";

const BASE = "http://127.0.0.1:1";
const WHERE = { owner: "acme", repo: "web" };

// The waits are what is tested, so they are noted and skipped.
const slept = vi.hoisted(() => ({ ms: null }));
vi.mock("node:timers/promises", async (original) => {
  const real = await original();
  const setTimeout = async (ms, ...rest) => {
    if (!slept.ms) return real.setTimeout(ms, ...rest);
    slept.ms.push(ms);
    vi.setSystemTime(Date.now() + ms);
  };
  return { ...real, setTimeout };
});
nock.restore();

describe("one call", () => {
  const client = () => {
    nock.activate();
    vi.useFakeTimers({ toFake: ["Date"], now: 1_800_000_000_000 });
    slept.ms = [];
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    return withRetries(new Octokit({ baseUrl: BASE, log }), { longestWaitMs: 3_600_000 }).rest;
  };
  afterEach(() => {
    slept.ms = null;
    vi.useRealTimers();
    nock.cleanAll();
    nock.restore();
  });
  const spent = {
    "x-ratelimit-remaining": "0",
    "x-ratelimit-reset": "1700000600",
    date: "Tue, 14 Nov 2023 22:13:20 GMT",
  };

  it.each([
    ["the hourly limit, by GitHub's clock", 403, spent, "API rate limit exceeded", 601_000],
    ["a secondary limit", 403, { "retry-after": "17" }, "You have exceeded a secondary rate limit", 17_000],
    ["one that names no time", 403, {}, "You have exceeded a secondary rate limit", 60_000],
    ["a 429 whose time is a date", 429, { "retry-after": "tomorrow" }, "Too many requests", 60_000],
  ])("waits out %s, even to post a comment", async (_, status, headers, message, wait) => {
    const { issues } = client();
    const path = "/repos/acme/web/issues/1/comments";
    nock(BASE).post(path).reply(status, { message }, headers).post(path).reply(201, { id: 5 });
    expect((await issues.createComment({ ...WHERE, issue_number: 1, body: "x" })).data.id).toBe(5);
    expect(slept.ms).toEqual([wait]);
  });

  it("is retried after a 5xx and a reset, but not for ever, and never after a refusal", async () => {
    const { repos } = client();
    const get = () => nock(BASE).get("/repos/acme/web");
    get().reply(502);
    get().replyWithError(Object.assign(new Error("reset"), { code: "ECONNRESET" }));
    get().reply(200, { id: 1 });
    expect((await repos.get(WHERE)).data.id).toBe(1);

    get().times(4).reply(503);
    await expect(repos.get(WHERE)).rejects.toMatchObject({ status: 503 });
    get().reply(403, { message: "Resource not accessible by integration" });
    await expect(repos.get(WHERE)).rejects.toMatchObject({ status: 403 });
    expect(slept.ms).toEqual([100, 500, 100, 500, 2500]);
  });

  it("is retried when its answer is cut short", async () => {
    const { repos } = client();
    nock(BASE).get("/repos/acme/web").reply(200, '{"id":', { "content-type": "application/json; charset=utf-8" });
    nock(BASE).get("/repos/acme/web").reply(200, { id: 1 });
    expect((await repos.get(WHERE)).data.id).toBe(1);
  });

  it("is not repeated where that could make two comments or issues", async () => {
    const { issues } = client();
    const scope = nock(BASE)
      .post(/issues/)
      .times(3)
      .reply(502);
    await expect(issues.createComment({ ...WHERE, issue_number: 1, body: "x" })).rejects.toMatchObject({ status: 502 });
    await expect(issues.create({ ...WHERE, title: "x" })).rejects.toMatchObject({ status: 502 });
    expect(scope.isDone()).toBe(false);
  });
});

describe("the App", () => {
  const open = (repo, head) =>
    repo.openPull({ head, body: signedText("A change."), commits: [{ message: signedCommit("Work") }] });
  const deliver = ({ github, runner }) => github.deliver(`${runner.url}/api/github/webhooks`);

  it("makes one event, one issue and one reply though each write's answer is lost", async () => {
    const world = await openWorld("App");
    const pr = await world.open();
    for (const write of [/POST .*git\/refs$/, /POST .*\/issues$/, /POST .*\/comments$/])
      world.github.faults.fail(write, { reset: true, after: true });
    await world.say(pr, "maintainer", "/teamgate red main it is broken\n/teamgate help");
    await until(() => pr.result(RED_MARKER).url?.includes("/issues/"));
    await world.resync();
    expect(world.events().filter(({ type }) => type === "marker.raised")).toHaveLength(1);
    expect(world.repo.issues).toHaveLength(1);
    expect(replies(pr)).toHaveLength(1);
  });

  it("serves one installation while another is stuck on every slot, and finds new ones", async () => {
    const world = await openWorld("App");
    const { github, repo, runner } = world;
    const holds = Array.from({ length: 8 }, () => github.faults.hold(/acme\/web\/compare/));
    onTestFinished(() => github.faults.clear());
    const stuck = Array.from({ length: 9 }, (_, at) => open(repo, `stuck-${at}`));
    await deliver(world);
    await Promise.all(holds.map(({ reached }) => reached));

    const other = github.createRepo("other/api", { files: { ".github/team.yaml": TEAM_FILE }, installed: false });
    const pr = open(other, "before-install");
    other.install();
    await deliver(world);
    await until(() => pr.result(SIGNATURES));
    expect(stuck.filter((each) => each.result(SIGNATURES))).toEqual([]);
    github.faults.clear();
    await runner.service.queue.idle();
  });

  it("keeps the end of the hourly budget for fresh events", async () => {
    const rateLimits = { installation: 1000, pointsPerMinute: 1e6 };
    const world = await openWorld("App", { github: { rateLimits } });
    const { github, repo, runner } = world;
    const [missed, pushed] = [open(repo, "missed"), open(repo, "pushed")];
    github.outbox.take();
    for (let call = 0; call < 820; call += 1) github.limits.spend({ budget: `installation ${repo.installationId}` });
    await runner.service.queue.add({
      installation: repo.installationId,
      repository: repo.fullName,
      job: { kind: "resync" },
    });
    await until(async () => (await runner.service.queue.depth()) === 2);

    pushed.push({ message: signedCommit("More") });
    await deliver(world);
    await until(() => pushed.result(SIGNATURES));
    expect(missed.result(SIGNATURES)).toBeUndefined();
    github.clock.advance(3_601_000);
    await runner.service.scheduler.resyncAll();
    await until(() => missed.result(SIGNATURES));
  });

  it("spends one point on an empty repository", async () => {
    const { github, runner } = await openWorld("App", { team: null, repo: { empty: true } });
    for (let round = 0; round < 2; round += 1) {
      github.calls.reset();
      await runner.service.scheduler.resyncAll();
      await runner.handle([]);
    }
    expect([github.calls.total, github.calls.quota]).toEqual([2, 1]);
  });
});

it("lets a burst of writes through, and says how long the next must wait", async () => {
  const [store, window] = [new MemoryStore(), { name: "writes", ms: 60_000, limit: 2 }];
  expect([await store.spend(window, 1), await store.spend(window, 1)]).toEqual([0, 0]);
  expect(await store.spend(window, 1)).toBeGreaterThan(50_000);
  expect(await store.spend({ ...window, limit: 3 }, 1)).toBe(0);
});

it.each([
  [{ WEBHOOK_SECRET: "development" }, "WEBHOOK_SECRET is not set"],
  [{ TEAMGATE_RESYNC_SECONDS: "10m" }, "TEAMGATE_RESYNC_SECONDS must be a whole number"],
  [{ TEAMGATE_WRITES_PER_MINUTE: "0" }, "TEAMGATE_WRITES_PER_MINUTE must be a whole number"],
  [{ REDIS_URL: "cache" }, "REDIS_URL is not a redis://"],
])("refuses the variable %o", (env, message) => {
  expect(() => readOptions({ WEBHOOK_SECRET: "s", ...env })).toThrow(message);
});
