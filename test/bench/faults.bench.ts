// Loses, repeats and reorders webhooks, fails API calls and kills the App. Then one resync must put everything right.
// SEED picks another run, and FAULT_RUN=small is the size that CI uses.
import { spawnApp, until } from "../support/app-process.js";
import { startFakeGitHub } from "../support/github/index.js";
import { startRedis } from "../support/redis.js";
import { ledgerFaults, repeatedPosts, staleResults } from "./audit.js";
import { report } from "./measure.js";
import { seeded, traffic } from "./traffic.js";

const { SEED = "1", FAULT_RUN } = process.env;
const SIZE = FAULT_RUN === "small" ? { events: 90, pulls: 8, kills: 1 } : { events: 2000, pulls: 200, kills: 5 };
/** Odd, so that the run ends with main red. */
const FLIPS = 5;
/** The last webhooks are all lost, or a restart's resync and later events might leave the last resync nothing to do. */
const LOST_AT_END = 10;
const PATIENCE_MS = FAULT_RUN === "small" ? 180_000 : 900_000;

async function faultRun(label, replicas, env) {
  const github = await startFakeGitHub({ contract: false, record: false });
  const random = seeded(SEED);
  const { repo, sources, act, flip } = traffic(github, SIZE.pulls, random);
  const apps = await Promise.all(Array.from({ length: replicas }, () => spawnApp(github, env)));
  try {
    github.faults.random({ rate: 0.05, seed: Number(SEED) });
    await misdeliver({ github, apps, env, act, flip }, seeded(`${SEED} webhooks`));
    github.faults.clear();
    await apps[0].idle(PATIENCE_MS);
    const before = (await staleResults(github, repo)).length;

    const resyncs = async () => (await Promise.all(apps.map((app) => app.resyncs()))).reduce((a, b) => a + b);
    const done = await resyncs();
    await apps[0].askForResync(repo.installationId);
    await until(async () => (await resyncs()) > done, PATIENCE_MS);
    await apps[0].idle(PATIENCE_MS);

    const { events, lost, doubled } = ledgerFaults(repo, sources);
    report(`${label}: API calls`, github.calls.total);
    report(`${label}: ledger events`, events);
    report(`${label}: results that were wrong before the last resync`, before);
    for (const [name, faults] of Object.entries({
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

async function misdeliver({ github, apps, env, act, flip }, random) {
  const anyApp = () => apps[Math.floor(random() * apps.length)];
  const isDue = (done, times) => done < times && sent >= ((done + 1) * SIZE.events) / (times + 1);
  let [sent, kills, flips, late] = [0, 0, 0, []];
  while (sent < SIZE.events) {
    const echoes = github.outbox.take();
    if (isDue(flips, FLIPS) && ++flips) flip();
    else act();
    const events = github.outbox.take().filter(({ forApp }) => forApp);
    // What the App's own writes set off is delivered too, but does not count, so that a seed always means the same run.
    await apps[sent % apps.length].deliver(echoes);
    for (const event of events) {
      if (++sent > SIZE.events - LOST_AT_END) continue;
      const fate = random() < 0.2 ? ["dropped", "repeated", "late"][Math.floor(random() * 3)] : "delivered";
      if (fate === "repeated" || fate === "late") late.push({ event, at: sent + random() * 50 });
      if (fate === "repeated" || fate === "delivered") await anyApp().deliver([event]);
    }
    await anyApp().deliver(late.filter(({ at }) => at <= sent).map(({ event }) => event));
    late = late.filter(({ at }) => at > sent);

    if (isDue(kills, SIZE.kills)) {
      const victim = kills++ % apps.length;
      await apps[victim].kill("SIGKILL");
      apps[victim] = await spawnApp(github, env);
    }
    // Unchecked, the events would outrun the App, and fold into a few jobs.
    await until(async () => (await apps[0].metric("teamgate_queue_depth")) < SIZE.pulls * 1.25, PATIENCE_MS);
  }
}

console.log(`  seed ${SEED}: ${SIZE.events} events over ${SIZE.pulls} pull requests; kills: ${SIZE.kills}`);
await faultRun("alone", 1, {});
const redis = await startRedis();
await faultRun("three replicas", 3, { REDIS_URL: redis.url }).finally(redis.stop);
