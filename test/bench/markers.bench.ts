// A branch with 500 open pull requests goes red and is cleared, and what each run of the Action costs.
// The fake shares this process, so its time is in every figure, the peer's included.
import { setTimeout as sleep } from "node:timers/promises";
import { openRepoContext } from "../../core/context/repo-context.js";
import { readOverview } from "../../core/queries/overview.js";
import { botTraffic } from "../support/bot-traffic.js";
import { startFakeGitHub } from "../support/github/index.js";
import { APP_GRANTS, runStep, startApp, startWorkflows } from "../support/hosts.js";
import { secondWorker } from "../support/second-worker.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { report, secondsOf } from "./measure.js";

const PULLS = 500;
const STATUS_WRITE = /^POST .*\/statuses\//;

/** A repository whose pull requests all pass. */
async function gated(count, host) {
  const github = await startFakeGitHub({ app: APP_GRANTS, contract: false });
  const files = { ".github/team.yaml": TEAM_FILE, ".github/teamgate.yml": "suites: [CI]" };
  const repo = github.createRepo("acme/web", { files });
  const open = (head) =>
    repo.openPull({ head, body: signedText("A change."), commits: [{ message: signedCommit(head) }] });
  github.outbox.enabled = false;
  const pulls = Array.from({ length: count }, (_, index) => open(`feature-${index}`));
  const worker = secondWorker({ github, repo }, host);
  if (host === "Action") for (const { number } of pulls) await worker.run({ kind: "pull", number });
  else {
    // Judging 500 from nothing would take most of the run.
    for (const { head: sha } of pulls)
      for (const name of ["teamgate/signatures", "teamgate/review"]) repo.postCheckRun({ sha, name, app: github.app });
    await worker.run({ kind: "branch", branch: "main" });
  }
  github.outbox.enabled = true;
  github.outbox.take();
  return { github, repo, pulls, open };
}

async function fanOut({ github, pulls }, app, label, state, act) {
  act();
  const events = github.outbox.take();
  github.calls.reset();
  const start = performance.now();
  await app.handle(events);
  const writes = github.calls.matching(STATUS_WRITE);
  const changed = pulls.filter((pr) => pr.result("teamgate/red-marker").state === state);
  report(`${label}: pull requests changed`, changed.length, { atLeast: PULLS });
  report(`${label}: status writes for each`, writes.length / PULLS, { atMost: 1.1 });
  report(`${label}: other writes, for the ledger and the issue`, github.calls.writes - writes.length);
  report(`${label}: reads for each, all of the job's counted`, github.calls.reads / PULLS, { atMost: 1.2 });
  report(`${label}: first status after the event`, (writes[0].at - start) / 1000, { unit: "s", atMost: 1 });
  const seconds = (writes.at(-1).at - start) / 1000;
  report(`${label}: last status, with no limit on writes`, seconds, { unit: "s" });
  github.outbox.take();
  return seconds;
}

async function throughTheApp() {
  const world = await gated(PULLS, "App");
  const { github, repo, pulls } = world;
  const app = await startApp(github);
  // A process that has been running has seen this repository before.
  repo.runWorkflow();
  await app.handle(github.outbox.take());
  const raise = await fanOut(world, app, "raise", "failure", () => repo.runWorkflow({ conclusion: "failure" }));
  await fanOut(world, app, "clear", "success", () => repo.issues[0].comment("maintainer", "/teamgate clear R1 mended"));
  await app.stop();

  const worker = secondWorker(world, "App");
  const bare = await secondsOf(async () => {
    for (const { head } of pulls) {
      await worker.repo.results.statuses(head);
      await worker.repo.results.postStatus(head, { name: "peer", state: "success", description: "", url: null });
    }
  });
  report("raise, against a bare loop of one read and one write each", raise / bare, { unit: "x" });
  github.calls.reset();
  await readOverview(await openRepoContext(worker));
  report("teamgate status: reads for each pull request", github.calls.reads / PULLS, { atMost: 1.1 });

  const paced = await startApp(github, { TEAMGATE_WRITES_PER_MINUTE: "80" });
  github.outbox.take();
  repo.runWorkflow({ conclusion: "failure" });
  github.calls.reset();
  await github.deliver(`${paced.url}/api/github/webhooks`);
  await sleep(5000);
  // A branch's update may use three quarters. Fetching the installation's token is a POST, and is counted as one.
  const posts = github.calls.matching(({ method }) => method !== "GET").length;
  report("at 80 writes a minute: writes in the first 5 s", posts, { atLeast: 60 });
  report("at 80 writes a minute: pull requests blocked by then", github.calls.matching(STATUS_WRITE).length);
}

async function throughTheAction(count) {
  const { github, repo, open } = await gated(count, "Action");
  const workflows = startWorkflows(github, repo);
  const show = (label, value, options) => report(`Action, ${count} open: ${label}`, value, options);
  let total = 0;
  const cost = async (label, act, atMost?) => {
    github.calls.reset();
    const made = await act();
    for (let events = github.outbox.take(); events.length > 0; events = github.outbox.take())
      await workflows.handle(events);
    total += github.calls.quota;
    if (label) show(label, github.calls.quota, { unit: "calls", atMost });
    return made;
  };
  const pr = await cost("a pull request is opened", () => open("measured"));
  await cost("CI and two other services report", () => botTraffic(repo, pr));
  for (const label of ["a push to it", null, null]) {
    await cost(label, () => pr.push({ message: signedCommit("More") }));
    await cost(null, () => botTraffic(repo, pr));
  }
  await cost("a review comment", () => pr.comment("agents", signedText(`/teamgate review ${pr.head}`, "gemini")));
  await cost("it is merged", () => pr.merge());
  await cost("CI passes on main", () => repo.runWorkflow());
  show("its life, with three more pushes", total, { unit: "calls", atMost: 119 });
  show("its life, in jobs of one billed minute", workflows.jobs);

  await cost("CI fails on main", () => repo.runWorkflow({ conclusion: "failure" }));
  await cost("the marker is cleared", () => repo.issues[0].comment("maintainer", "/teamgate clear R1 mended"));
  const schedule = () => {
    github.clock.advance(3_600_000);
    return runStep(github, repo, { name: "schedule", payload: {} });
  };
  await cost("the first schedule after that", schedule);
  for (let hour = 2; hour < 5; hour += 1) await cost(null, schedule);
  await cost("the fifth, with nothing new", schedule, 49);
  await github.close();
}

await throughTheAction(20);
await throughTheAction(100);
await throughTheApp();
// The last App is still waiting for its budget.
process.exit();
