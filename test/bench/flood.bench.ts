// A blocking finding on each of 50 green pull requests in the same second, at the default write budget and under
// GitHub's secondary limits. Each of the fake's answers takes 100 ms.
import { setTimeout as sleep } from "node:timers/promises";
import { startFakeGitHub } from "../support/github/index.js";
import { startApp } from "../support/hosts.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { report } from "./measure.js";

const [PULLS, GIVE_UP_S] = [50, 75];
const isBlocked = (pr, gate) => pr.result(`teamgate/${gate}`).state !== "success";

async function flood(label, { turnsRed = false, usedThisHour = 0 }) {
  const github = await startFakeGitHub({ contract: false });
  const { calls, faults, limits, outbox } = github;
  const files = { ".github/team.yaml": TEAM_FILE, ".github/teamgate.yml": "suites: [CI]" };
  const repo = github.createRepo("acme/web", { files });
  const pulls = Array.from({ length: PULLS }, (_, at) =>
    repo.openPull({ head: `work-${at}`, body: signedText("A change."), commits: [{ message: signedCommit("Work") }] }),
  );
  const app = await startApp(github);
  await app.service.queue.add({
    installation: repo.installationId,
    repository: repo.fullName,
    job: { kind: "resync" },
  });
  do await app.handle(outbox.take());
  while (outbox.events.length > 0);

  // The pull requests were opened long ago: forget those writes, and only now apply the limits.
  const { options, store } = app.service;
  store.spent.clear();
  Object.assign(options, { writesPerMinute: 80, writesPerHour: 500 });
  await store.spend({ name: `hourly writes ${repo.installationId}`, ms: 3_600_000, limit: 500 }, usedThisHour);
  limits.limits.contentPerHour -= usedThisHour;
  limits.enforced = true;
  github.clock.advance(3_600_000);
  faults.delay(100);
  calls.reset();

  for (const pr of pulls) pr.comment("agents", signedText("/teamgate finding blocking Loses data", "gemini"));
  if (turnsRed) repo.runWorkflow({ conclusion: "failure" });
  const start = performance.now();
  const seconds = () => (performance.now() - start) / 1000;
  let [allBlocked, firstRed] = [0, 0];
  while (!(allBlocked && (firstRed || !turnsRed)) && seconds() < GIVE_UP_S) {
    await github.deliver(`${app.url}/api/github/webhooks`, outbox.take());
    await sleep(50);
    if (pulls.every((pr) => isBlocked(pr, "review"))) allBlocked ||= seconds();
    if (pulls.some((pr) => isBlocked(pr, "red-marker"))) firstRed ||= seconds();
  }

  const commits = repo.log("teamgate/ledger").length;
  const attempts = calls.matching("createCommitOnBranch").length + calls.matching(/^POST .*git\/commits/).length;
  const refused = calls.list.filter(({ status }) => status === 403 || status === 429).length;
  report(`${label}: all 50 are blocked after`, allBlocked || Infinity, { unit: "s", atMost: 60 });
  if (turnsRed) report(`${label}: its first block comes after`, firstRed || Infinity, { unit: "s", atMost: 10 });
  report(`${label}: ledger commits`, commits);
  report(`${label}: races lost for the ledger`, attempts - commits, { atMost: 0 });
  const rest = calls.list.filter(({ kind, path }) => kind !== "app" && path !== "/graphql");
  const points = rest.reduce((sum, { writes }) => sum + (writes ? 5 : 1), 0);
  report(`${label}: REST points until then, a write counting five`, points, { atMost: 900 });
  report(`${label}: calls refused for a rate limit`, refused, { atMost: 0 });
}

await flood("50 findings", {});
await flood("and main goes red", { turnsRed: true });
await flood("400 of the hour's 500 used", { usedThisHour: 400 });
// The reactions and comments would take minutes more.
process.exit();
