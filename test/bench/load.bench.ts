// 20 pushes a second over 100 installations. The run is the first tenth; memory is watched over all ten.
// LOAD_SECONDS sets the length of a tenth.
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { spawnApp, until } from "../support/app-process.js";
import { startFakeGitHub } from "../support/github/index.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { staleResults } from "./audit.js";
import { median, report } from "./measure.js";

const [INSTALLATIONS, PULLS_EACH, PER_SECOND, GATES] = [100, 3, 20, 3];
const SECONDS = Number(process.env.LOAD_SECONDS ?? 20);
const MIB = 2 ** 20;

const github = await startFakeGitHub({ contract: false, record: false });
const repos = Array.from({ length: INSTALLATIONS }, (_, at) =>
  github.createRepo(`org-${at}/web`, { files: { ".github/team.yaml": TEAM_FILE } }),
);
const pulls = Array.from({ length: INSTALLATIONS * PULLS_EACH }, (_, at) =>
  repos[at % INSTALLATIONS].openPull({
    head: `work-${at}`,
    body: signedText("A change."),
    commits: [{ message: signedCommit("Work") }],
  }),
);
const app = await spawnApp(github);
process.on("exit", () => app.child.kill());
await until(async () => (await app.resyncs()) === INSTALLATIONS, 300_000);
await app.idle(300_000);

/** A verdict is out when the last of the three gates has been written for the new head. */
const awaited = new Map();
github.calls.onCall = ({ method, path, body, at }) => {
  const entry = method === "POST" && awaited.get(body?.head_sha ?? path.split("/statuses/")[1]);
  if (entry && ++entry.written === GATES) entry.done(at);
};

async function push(pr, number) {
  github.outbox.take();
  const head = pr.amend({ message: signedCommit(`Work ${number}`) });
  const events = github.outbox.take("pull_request");
  const judged = new Promise((done) => awaited.set(head, { written: 0, done }));
  const sent = performance.now();
  await app.deliver(events);
  const at = await Promise.race([judged, sleep(60_000, Number.POSITIVE_INFINITY, { ref: false })]);
  awaited.delete(head);
  return at - sent;
}

const [latencies, memory] = [[], []];
const cpuBefore = await app.metric("process_cpu_seconds_total");
const start = performance.now();
for (let number = 0; number < 10 * SECONDS * PER_SECOND; number += 1) {
  // By the clock, not by the App's answers, so that a slow App meets a growing queue.
  await sleep(start + (number * 1000) / PER_SECOND - performance.now());
  latencies.push(push(pulls[number % pulls.length], number));
  if (number % PER_SECOND === 0) memory.push(app.metric("process_resident_memory_bytes"));
}
const [times, sizes] = [await Promise.all(latencies), await Promise.all(memory)];
const cpu = (await app.metric("process_cpu_seconds_total")) - cpuBefore;
const peak = Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${app.child.pid}/status`, "utf8"))[1]) * 1024;
await app.kill();
let stale = 0;
for (const repo of repos) stale += (await staleResults(github, repo)).length;
await github.close();

const p95 = (values) => values.toSorted((a, b) => a - b)[Math.ceil(values.length * 0.95) - 1];
const tenth = (values, index) => values.slice((index * values.length) / 10, ((index + 1) * values.length) / 10);
report(`webhook to verdict, 95th percentile, first ${SECONDS} s`, p95(tenth(times, 0)), { unit: "ms", atMost: 250 });
report(`webhook to verdict, 95th percentile, all ${10 * SECONDS} s`, p95(times), { unit: "ms", atMost: 250 });
report("webhook to verdict, median", median(times), { unit: "ms" });
report("events never judged", times.filter((time) => !Number.isFinite(time)).length, { atMost: 0 });
report("results that differ from a fresh evaluation", stale, { atMost: 0 });
report("the App's CPU time for each event", (cpu * 1000) / times.length, { unit: "ms" });
const resident = Array.from({ length: 10 }, (_, index) => median(tenth(sizes, index)) / MIB);
console.log(`  resident memory in each tenth, MiB: ${resident.map(Math.round).join(" ")}`);
report("peak memory, start-up included", peak / MIB, { unit: "MiB", atMost: 300 });
report("memory in the last tenth, over the first", resident[9] / resident[0], { atMost: 1.2 });
