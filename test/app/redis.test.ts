import { randomInt } from "node:crypto";
import { describe, expect, it, onTestFinished } from "vitest";
import { launch, spawnApp, until } from "../support/app-process.js";
import { startFakeGitHub } from "../support/github/index.js";
import { startRedis } from "../support/redis.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";

const { TEAMGATE_TEST_REDIS_URL } = process.env;
const SIGNATURES = "teamgate/signatures";

/** Keys in Redis carry the App's id, so each test has its own. */
async function cluster(env = {}) {
  const github = await startFakeGitHub({ app: { id: randomInt(1e5, 1e9) } });
  onTestFinished(() => github.close());
  const repos = ["acme/web", "other/api"].map((name) =>
    github.createRepo(name, { files: { ".github/team.yaml": TEAM_FILE } }),
  );
  const replicas = [];
  const resyncs = async () =>
    (await Promise.all(replicas.filter(isUp).map((each) => each.resyncs()))).reduce((a, b) => a + b, 0);
  return {
    github,
    repos,
    open: (head, repo = repos[0]) =>
      repo.openPull({ head, body: signedText("A change."), commits: [{ message: signedCommit("Work") }] }),
    /** Starts a replica, and waits for the resync that it starts with. */
    async join() {
      const before = await resyncs();
      const replica = await spawnApp(github, { REDIS_URL: TEAMGATE_TEST_REDIS_URL, ...env });
      onTestFinished(() => replica.kill());
      replicas.push(replica);
      await until(async () => (await resyncs()) >= before + repos.length);
      return replica;
    },
  };
}

const isUp = ({ child }) => child.exitCode === null && child.signalCode === null;

describe.skipIf(!TEAMGATE_TEST_REDIS_URL)("replicas that share a Redis", () => {
  it("judge a pull request one at a time, and drop no event that comes during its job", async () => {
    const { github, open, join } = await cluster();
    const [first, second] = [await join(), await join()];
    const held = github.faults.hold(/compare/);
    const pr = open("search");
    await first.deliver();
    await held.reached;

    pr.edit({ body: "No signature" });
    await second.deliver();
    await until(async () => (await first.metric("teamgate_queue_depth")) === 1);
    held.release();
    await first.idle();
    expect(pr.result(SIGNATURES).state).toBe("failure");

    // Each push is a different task in the same lane, and replicas take them in turn.
    const again = github.faults.hold(/compare/);
    github.calls.reset();
    for (let push = 0; push < 8; push += 1) {
      pr.push({ message: signedCommit("More") });
      await (push % 2 ? first : second).deliver(github.outbox.take("pull_request"));
    }
    await again.reached;
    const other = open("other");
    await second.deliver(github.outbox.take("pull_request"));
    await until(() => other.result(SIGNATURES));
    expect(github.calls.matching(/GET .*pulls\/1$/)).toHaveLength(1);
    again.release();
    await first.idle();
    expect(github.calls.matching(/GET .*pulls\/1$/)).toHaveLength(8);
  });

  it("finish the job of one that was killed, with no resync", async () => {
    const { github, open, join } = await cluster();
    const doomed = await join();
    const held = github.faults.hold(/compare/);
    const pr = open("search");
    await doomed.deliver();
    await held.reached;
    github.clock.advance(2000);
    github.faults.fail(/GET \/app\/installations$/, { status: 403, times: 99 });
    const heir = await spawnApp(github, { REDIS_URL: TEAMGATE_TEST_REDIS_URL });
    onTestFinished(() => heir.kill());
    await doomed.kill();
    await until(() => pr.result(SIGNATURES));
    expect(await heir.resyncs()).toBe(0);
  });

  it("share one budget of writes, and serve others while an installation waits for it", async () => {
    const { github, repos, open, join } = await cluster({ TEAMGATE_WRITES_PER_MINUTE: "10" });
    const [first, second] = [await join(), await join()];
    for (let at = 0; at < 6; at += 1) {
      open(`busy-${at}`);
      await (at % 2 ? first : second).deliver(github.outbox.take("pull_request"));
      await first.idle();
    }
    const calm = open("calm", repos[1]);
    await first.deliver(github.outbox.take("pull_request"));
    await until(() => calm.result(SIGNATURES));
    // They need 18 writes. Of the minute's 10, some are kept for results that take a pass away.
    expect(github.calls.matching("POST /repos/acme/web").length).toBeOneOf([6, 7, 8, 9]);
  });

  it("start without judging again what an earlier replica has", async () => {
    const { github, open, join } = await cluster();
    open("search");
    // A change of the last minute is always judged again, in case a read lagged.
    github.clock.advance(120_000);
    const first = await join();
    await first.idle();
    expect(await first.kill("SIGTERM")).toBe(0);
    github.calls.reset();
    await (await join()).idle();
    expect(github.calls.matching(/GET .*pulls\/1$/)).toEqual([]);
  });

  it("refuse webhooks while Redis is away, and carry on when it is back and empty", async () => {
    const redis = await startRedis();
    onTestFinished(redis.stop);
    const { github, open, join } = await cluster({ REDIS_URL: redis.url });
    const app = await join();
    const health = async () => (await fetch(`${app.url}/healthz`)).status;
    await redis.stop();
    await until(async () => (await health()) === 503);
    const pr = open("search");
    const events = github.outbox.take("pull_request");
    expect(await app.deliver(events)).toEqual([500]);

    const late = launch({ ...github.appEnv, REDIS_URL: redis.url.replace("//", "//:hunter2@") });
    expect(await late.exited).toBe(2);
    expect(late.stderr).toContain("Redis cannot be reached");
    expect(late.stdout + late.stderr).not.toContain("hunter2");

    onTestFinished((await startRedis(redis.port)).stop);
    await until(async () => (await health()) === 200);
    expect(await app.deliver(events)).toEqual([200]);
    await until(() => pr.result(SIGNATURES));
  });
});
