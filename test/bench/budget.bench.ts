// What an hour costs with 500 open pull requests, on the fake's clock and under GitHub's documented limits.
import { startFakeGitHub } from "../support/github/index.js";
import { startApp } from "../support/hosts.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { staleResults } from "./audit.js";
import { report } from "./measure.js";

const [PULLS, PUSHES, RESYNCS, HOUR] = [500, 50, 6, 3_600_000];

const github = await startFakeGitHub({ contract: false, record: false });
const { calls, clock, limits, outbox } = github;
const files = { ".github/team.yaml": TEAM_FILE, ".github/teamgate.yml": "suites: [CI]" };
const repo = github.createRepo("acme/web", { files });
const pulls = Array.from({ length: PULLS }, (_, at) =>
  repo.openPull({ head: `work-${at}`, body: signedText("A change."), commits: [{ message: signedCommit("Work") }] }),
);
for (const pr of pulls.slice(0, PULLS / 10))
  pr.comment("agents", signedText("/teamgate finding advisory Long", "gemini"));

let app = await startApp(github);
async function settle() {
  do await app.handle(outbox.take());
  while (outbox.events.length > 0);
}
async function resync() {
  await app.service.scheduler.resyncAll();
  await settle();
}

async function hourOf(label, push) {
  const end = clock.now() + HOUR;
  const unchanged = new Set();
  let refused = 0;
  calls.reset();
  limits.enforced = true;
  calls.onCall = ({ status, path, query }) => {
    // The App paces itself by the real clock, so the fake's moves at the pace of a resync instead.
    clock.advance(60_000 / 400);
    if (status === 403 || status === 429) refused += 1;
    if (status === 304) unchanged.add(path + JSON.stringify(query));
  };
  for (let at = 0; at < PUSHES; at += 1) {
    if (at % Math.ceil(PUSHES / RESYNCS) === 0) await resync();
    const pushed = push(at);
    await settle();
    repo.runWorkflow({ ...pushed, conclusion: "success" });
    await settle();
    clock.advance(Math.max(end - clock.now(), 0) / (PUSHES - at));
  }
  [limits.enforced, calls.onCall] = [false, undefined];
  report(`${label}: calls charged`, calls.quota, { atMost: 2499 });
  // GitHub's ETags last only as long as the token, which is an hour. The fake's last for ever.
  report(`${label}: at most, if every ETag expires once`, calls.quota + unchanged.size, { atMost: 2499 });
  report(`${label}: all requests, 304s included`, calls.total);
  report(`${label}: calls refused for a rate limit`, refused, { atMost: 0 });
}

outbox.take();
for (let round = 0; round < 2; round += 1) {
  await resync();
  clock.advance(HOUR);
}

await hourOf("pushes to main", () => ({ sha: repo.commit("main", { message: signedCommit("Land") }) }));
await hourOf("pushes to pull requests", (at) => {
  const pr = pulls[at * 7];
  return { sha: pr.push({ message: signedCommit("More") }), branch: pr.branch, event: "pull_request" };
});
report("results that differ from a fresh evaluation", (await staleResults(github, repo)).length, { atMost: 0 });

// A resync looks again at whatever changed in the last minute.
clock.advance(60_000);
await resync();
calls.reset();
await resync();
report("an idle resync: calls charged", calls.quota, { atMost: 0 });
report("an idle resync: all requests", calls.total, { atLeast: 1 });

await app.stop();
app = await startApp(github);
calls.reset();
await resync();
report("the first resync after a restart without Redis: calls charged", calls.quota);
await app.stop();
await github.close();
