// Loses, repeats and reorders webhooks, fails API calls, lets reads lag, and kills the App. All along, nothing that
// should be blocked may stay green and no event may leave the ledger. At the end, one resync must put everything right.
// SEED picks another run, EVENTS its size, and MODE=alone or MODE=replicas one half. CI uses FAULT_RUN=small.
import { spawnApp, until } from "../support/app-process.js";
import { startFakeGitHub } from "../support/github/index.js";
import { startRedis } from "../support/redis.js";
import { ledgerFaults, repeatedPosts, staleResults } from "./audit.js";
import { checkpoints } from "./checkpoints.js";
import { report } from "./measure.js";
import { seeded, traffic } from "./traffic.js";

const { SEED = "1", FAULT_RUN, MODE } = process.env;
const USUAL =
  FAULT_RUN === "small"
    ? { events: 90, pulls: 8, kills: 1, checkEvery: 30 }
    : { events: 2000, pulls: 50, kills: 5, checkEvery: 100 };
const events = Number(process.env.EVENTS ?? USUAL.events);
if (!Number.isInteger(events) || events < 30 || ![undefined, "alone", "replicas"].includes(MODE)) {
  console.error("EVENTS must be a whole number of at least 30, and MODE alone or replicas");
  process.exit(2);
}
const SIZE = {
  ...USUAL,
  events,
  pulls: Math.min(USUAL.pulls, Math.ceil(events / 10)),
  kills: Math.min(USUAL.kills, Math.ceil(events / 400)),
};
/** Odd, so that the run ends with main red. */
const FLIPS = 5 + 2 * Math.floor(events / 4000);
/** The last webhooks are all lost, or a restart's resync and later events might leave the last resync nothing to do. */
const LOST_AT_END = 10;
/** On the fake's clock, where each event takes a second. */
const LAG_MS = 10_000;
const PATIENCE_MS = FAULT_RUN === "small" ? 180_000 : 900_000;

async function faultRun(label, replicas, env) {
  const github = await startFakeGitHub({ contract: false, record: false });
  const { repo, sources, act, flip } = traffic(github, SIZE.pulls, seeded(SEED));
  const apps = await Promise.all(Array.from({ length: replicas }, () => spawnApp(github, env)));
  const checks = checkpoints(github, repo, LAG_MS);
  const idle = () => apps[0].idle(PATIENCE_MS);
  try {
    // The checks read as a person, and get true answers.
    const [seed, byApp] = [Number(SEED), ({ kind }) => kind !== "user"];
    github.faults.random({ rate: 0.05, seed, match: byApp });
    github.faults.stray404s({ rate: 0.02, seed, match: (call) => byApp(call) && /\/contents\//.test(call.path) });
    github.lags.random({ rate: 0.1, seed, ms: LAG_MS });
    await misdeliver({ github, apps, env, act, flip, checks, idle }, seeded(`${SEED} webhooks`));
    github.faults.clear();
    github.lags.clear();
    await idle();
    const before = (await staleResults(github, repo)).length;

    const resyncs = async () => (await Promise.all(apps.map((app) => app.resyncs()))).reduce((a, b) => a + b);
    const done = await resyncs();
    await apps[0].askForResync(repo.installationId);
    await until(async () => (await resyncs()) > done, PATIENCE_MS);
    await idle();
    checks.checkLedger();

    const { events, lost, doubled } = ledgerFaults(repo, sources);
    report(`${label}: API calls`, github.calls.total);
    report(`${label}: ledger events`, events);
    report(`${label}: pull requests checked along the way`, checks.found.checked, { atLeast: 1 });
    report(`${label}: results that were wrong before the last resync`, before);
    for (const [name, faults] of Object.entries({
      "false greens along the way": checks.found.falseGreens,
      "ledger files that lost a line": checks.found.shortened,
      "results that differ from a fresh evaluation": await staleResults(github, repo),
      "ledger events lost": lost,
      "ledger events doubled": doubled,
      "comments or issues posted twice": repeatedPosts(github, repo),
    })) {
      report(`${label}: ${name}`, faults.length, { atMost: 0 });
      for (const fault of faults.slice(0, 5)) console.log(fault);
    }
  } finally {
    await Promise.all(apps.map((app) => app.kill()));
    await github.close();
  }
}

async function misdeliver({ github, apps, env, act, flip, checks, idle }, random) {
  const anyApp = () => apps[Math.floor(random() * apps.length)];
  const isDue = (done, times) => done < times && sent >= ((done + 1) * SIZE.events) / (times + 1);
  let [sent, acts, kills, flips, checkedAt, late] = [0, 0, 0, 0, 0, []];
  while (sent < SIZE.events) {
    const echoes = github.outbox.take();
    if (isDue(flips, FLIPS) && ++flips) flip();
    else act();
    const events = github.outbox.take().filter(({ forApp }) => forApp);
    // A quarter of what the App's own writes set off is delivered too. It is not counted, so a seed always means one run.
    await apps[sent % apps.length].deliver(echoes.filter((_, at) => (sent + at) % 4 === 0));
    for (const event of events) {
      if (++sent > SIZE.events - LOST_AT_END) continue;
      const fate = random() < 0.2 ? ["dropped", "repeated", "late"][Math.floor(random() * 3)] : "delivered";
      checks.note(event, fate === "dropped");
      if (fate === "repeated" || fate === "late") late.push({ event, at: sent + random() * 50 });
      if (fate === "repeated" || fate === "delivered") await anyApp().deliver([event]);
    }
    const isCheckDue = sent >= checkedAt + SIZE.checkEvery && sent <= SIZE.events - LOST_AT_END;
    const hasArrived = ({ at }) => isCheckDue || at <= sent;
    await anyApp().deliver(late.filter(hasArrived).map(({ event }) => event));
    late = late.filter((each) => !hasArrived(each));

    if (isDue(kills, SIZE.kills)) {
      const victim = kills++ % apps.length;
      await apps[victim].kill("SIGKILL");
      checks.noteKill();
      apps[victim] = await spawnApp(github, env);
      await until(() => apps.length > 1 || apps[victim].resyncs(), PATIENCE_MS);
    }
    if (isCheckDue) {
      checkedAt = sent;
      await checks.check({ idle, deliver: apps[0].deliver }, `after ${sent} events`);
    }
    // Unchecked, the events would outrun the App, fold into a few jobs, and be read only after their lag.
    else if (++acts % 12 === 0)
      await until(async () => (await apps[0].metric("teamgate_queue_depth")) < 16, PATIENCE_MS, 100);
  }
}

console.log(
  `  seed ${SEED}: ${SIZE.events} events over at most ${SIZE.pulls} open pull requests; kills: ${SIZE.kills}`,
);
if (MODE !== "replicas") await faultRun("alone", 1, {});
if (MODE !== "alone") {
  const redis = await startRedis();
  await faultRun("three replicas", 3, { REDIS_URL: redis.url }).finally(redis.stop);
}
