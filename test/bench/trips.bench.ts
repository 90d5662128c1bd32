// How many calls the App makes in a row, from a webhook to its result. `SHOW=1` prints each round's calls.
import { startFakeGitHub } from "../support/github/index.js";
import { startApp } from "../support/hosts.js";
import { roundTrips } from "../support/round-trips.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { report } from "./measure.js";

const GATES = ["signatures", "review", "red-marker"].map((gate) => `teamgate/${gate}`);

/** Two green pull requests, in a repository whose ledger is in use. */
async function measure(label, atMost, settings, act) {
  const github = await startFakeGitHub({ contract: false });
  const repo = github.createRepo("acme/web", {
    files: { ".github/team.yaml": TEAM_FILE, ".github/teamgate.yml": settings },
  });
  repo.require("main", [...GATES, "CI"]);
  const open = (head) =>
    repo.openPull({ head, body: signedText("A change."), commits: [{ message: signedCommit("Work") }] });
  const app = await startApp(github);
  const settle = async () => {
    do await app.handle(github.outbox.take());
    while (github.outbox.events.length > 0);
  };
  await app.service.queue.add({
    installation: repo.installationId,
    repository: repo.fullName,
    job: { kind: "resync" },
  });
  await settle();
  const [pr, other] = [open("search"), open("export")];
  other.comment("maintainer", "/teamgate red main a drill\n/teamgate clear R1 it is over");
  await settle();
  pr.comment("agents", signedText(`/teamgate review ${pr.head}`, "gemini"));
  await settle();

  github.calls.reset();
  const rounds = await roundTrips(github, app, act({ repo, pr }));
  await settle();
  report(`${label}: round trips`, rounds.length, { atMost });
  report(`${label}: all calls`, github.calls.total);
  if (process.env.SHOW)
    console.log(
      rounds,
      github.calls.list.slice(rounds.flat().length).map(({ route }) => route),
    );
  await app.stop();
  await github.close();
}

function push({ pr }) {
  pr.push({ message: signedCommit("Go on") });
  return () => GATES.every((gate) => pr.result(gate));
}

function finding({ pr }) {
  pr.comment("agents", signedText("/teamgate finding blocking Loses data", "gemini"));
  return () => pr.result("teamgate/review").state === "failure";
}

function redMain({ repo, pr }) {
  repo.runWorkflow({ conclusion: "failure" });
  return () => pr.result("teamgate/red-marker").state === "failure";
}

await measure("A push, to all three results", 5, "{}", push);
await measure("The same with three review bots", 5, "reviewers: [coderabbit, copilot, bugbot]", push);
await measure("A finding, to the refused check", 7, "{}", finding);
await measure("A red main, to the first block", 9, "{}", redMain);
await measure("The same with `suites`", 9, "suites: [CI]", redMain);
