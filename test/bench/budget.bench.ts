// What an organization's hours and restarts cost without Redis, on the fake's clock.
// SCALE=0.1 runs a tenth of each size, and PART=repositories, pushes or pulls one part.
import { readFileSync } from "node:fs";
import { spawnApp, until } from "../support/app-process.js";
import { startFakeGitHub } from "../support/github/index.js";
import { startApp } from "../support/hosts.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { staleResults } from "./audit.js";
import { report } from "./measure.js";

const scaled = (size) => Math.ceil(size * Number(process.env.SCALE ?? 1));
const [RESYNCS, HOUR, MIB] = [6, 3_600_000, 2 ** 20];
const BACKGROUND_CALLS_PER_MINUTE = 400;
const files = { ".github/team.yaml": TEAM_FILE, ".github/teamgate.yml": "suites: [CI]" };

/** An App that has caught up with these repositories. Each has a ledger, a closed pull request and a green main. */
async function organization(repositories, pullsInEach) {
  const github = await startFakeGitHub({ contract: false, record: false });
  github.outbox.enabled = false;
  const repos = Array.from({ length: repositories }, (_, index) => {
    const repo = github.createRepo(`acme/web-${index}`, { files });
    const open = (head) =>
      repo.openPull({ head, body: signedText("A change."), commits: [{ message: signedCommit("Work") }] });
    open("dropped").close();
    repo.runWorkflow({ conclusion: "success" });
    for (let at = 0; at < pullsInEach; at += 1) {
      const pr = open(`work-${at}`);
      if (at % 10 === 0) pr.comment("agents", signedText("/teamgate finding advisory Long", "gemini"));
    }
    return repo;
  });
  const app = await startApp(github);
  const settle = async () => {
    do await app.handle(github.outbox.take());
    while (github.outbox.events.length > 0);
  };
  const resync = () => app.service.scheduler.resyncAll().then(settle);
  // The first resync records the findings, and the second stamps the pull requests that this changed.
  for (let round = 0; round < 2; round += 1) {
    github.clock.advance(HOUR);
    await resync();
  }
  return { github, repos, app, settle, resync };
}

/** Starts an hour with new tokens, so no ETag from before holds. */
function expireTokens(github) {
  github.revokeTokens();
  github.calls.reset();
}

/** The App is a process of its own here, so that its memory can be measured. */
async function restart(label, { github, repos, app: old }, atMost) {
  await old.stop();
  expireTokens(github);
  const app = await spawnApp(github);
  await until(async () => (await app.resyncs()) >= repos.length, 900_000, 500);
  await app.idle(900_000);
  const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${app.child.pid}/status`, "utf8"))[1]) * 1024;
  const others = (await app.metric("teamgate_jobs_total")) - repos.length;
  report(`${label}: charged`, github.calls.quota, { atMost: scaled(atMost) });
  // The benchmark lifts the App's pace. At the default, each job besides a resync may also reserve ten calls.
  const minutes = (github.calls.total + 10 * others) / BACKGROUND_CALLS_PER_MINUTE;
  report(`${label}: minutes at the default pace, at most`, minutes);
  report(`${label}: peak memory`, peak / MIB, { unit: "MiB", atMost: 300 });
  await app.kill();
  await github.close();
}

async function manyRepositories() {
  const world = await organization(scaled(300), 5);
  const { github, repos, resync } = world;
  const label = `${repos.length} repositories`;
  expireTokens(github);
  for (let round = 0; round < RESYNCS; round += 1) {
    github.clock.advance(HOUR / RESYNCS);
    await resync();
  }
  report(`${label}, an idle hour: charged`, github.calls.quota, { atMost: scaled(2000) });
  const minutes = github.calls.total / RESYNCS / BACKGROUND_CALLS_PER_MINUTE;
  report(`${label}, an idle resync: minutes at the default pace`, minutes, { atMost: 10 });
  await restart(`${label}, a restart`, world, 2500);
}

async function busyHours() {
  const { github, repos, app, settle, resync } = await organization(1, scaled(500));
  const { calls, clock, limits, outbox } = github;
  const [[repo], pushes] = [repos, scaled(50)];
  outbox.enabled = true;

  async function hourOf(label, push) {
    const end = clock.now() + HOUR;
    let [refused, resyncs] = [0, 0];
    expireTokens(github);
    limits.enforced = true;
    calls.onCall = ({ status }) => {
      // The App paces itself by the real clock, so the fake's moves at the pace of a resync instead.
      clock.advance(60_000 / BACKGROUND_CALLS_PER_MINUTE);
      if (status === 403 || status === 429) refused += 1;
    };
    for (let at = 0; at < pushes; at += 1) {
      const pushed = push(at);
      await settle();
      repo.runWorkflow({ ...pushed, conclusion: "success" });
      await settle();
      clock.advance(Math.max(end - clock.now(), 0) / (pushes - at));
      for (; resyncs + 1 <= ((at + 1) * RESYNCS) / pushes; resyncs += 1) await resync();
    }
    [limits.enforced, calls.onCall] = [false, undefined];
    report(`${pushes} ${label}: charged`, calls.quota, { atMost: scaled(1500) });
    report(`${pushes} ${label}: calls refused for a rate limit`, refused, { atMost: 0 });
  }

  await hourOf("pushes to main", () => ({ sha: repo.commit("main", { message: signedCommit("Land") }) }));
  await hourOf("pushes to pull requests", (at) => {
    const pr = repo.pulls.filter(({ state }) => state === "open")[at * 7];
    return { sha: pr.push({ message: signedCommit("More") }), branch: pr.branch, event: "pull_request" };
  });
  report("results that differ from a fresh evaluation", (await staleResults(github, repo)).length, { atMost: 0 });
  await app.stop();
  await github.close();
}

const PARTS = {
  repositories: manyRepositories,
  pushes: busyHours,
  pulls: async () => restart(`${scaled(2000)} pull requests, a restart`, await organization(1, scaled(2000)), 1000),
};
for (const run of process.env.PART ? [PARTS[process.env.PART]] : Object.values(PARTS)) await run();
