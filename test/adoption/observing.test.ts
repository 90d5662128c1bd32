import { expect, it, onTestFinished } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { protect } from "../../local-gates/run/protect.js";
import { adopted } from "../support/adoption.js";
import { expectExit } from "../support/cli.js";
import { startApp, startWorkflows } from "../support/hosts.js";

const SETTINGS = ".github/teamgate.yml";
const ALL = "# Ours\npolicies:\n  observe: [signatures, review, red-marker]\n";
const APP = { app: "teamgate" };

/** A repository that observes every gate, with one unsigned pull request that `host` has judged. */
async function observed(host = "App") {
  const hosted = await adopted({ files: { [SETTINGS]: ALL } });
  const { github, repo } = hosted;
  const runner = host === "App" ? await startApp(github) : startWorkflows(github, repo);
  onTestFinished(runner.stop);
  github.outbox.take();
  const pr = repo.openPull({ head: "search", commits: [{ message: "Unsigned" }] });
  await runner.handle(github.outbox.take());
  return { ...hosted, runner, pr };
}

it.each([
  ["App", "--app teamgate"],
  ["Action", "--action"],
])("protect waits until nothing is observed, and the %s has replaced its passes", async (host, named) => {
  const { github, repo, run, runner, pr } = await observed(host);
  const early = await run(`protect ${named} --json`);
  expectExit(early, "protect.observed");
  expect(early.stdout).toContain("remove the setting observe at line 3 of .github/teamgate.yml");

  repo.commit("main", { files: { [SETTINGS]: "# Ours\npolicies:\n" } });
  const stale = await run(`protect ${named} --json`);
  expectExit(stale, "protect.stale");
  expect(stale.stdout).toContain(`#${pr.number}`);
  expect(repo.rulesets).toEqual([]);

  await runner.handle(github.outbox.take());
  expectExit(await run(`protect ${named}`), "protect.protected");
  expect(pr.merge().reason).toContain('"teamgate/signatures" is failing');
});

it("protect requires the gates that are enforced beside one that is observed", async () => {
  const { report } = await adopted({ files: { [SETTINGS]: "policies: { observe: [review] }\n" } });
  await expect(report(protect, APP)).rejects.toMatchObject({
    repair: expect.stringContaining("--gates signatures,red-marker"),
  });
  expect(await report(protect, { ...APP, gates: ["signatures"] })).toMatchObject({ applied: true });
});

it("protect gives the line to add where the list is inherited", async () => {
  const { github, report } = await adopted({ files: { [SETTINGS]: "extends: acme/.github\n" } });
  github.createRepo("acme/.github", { files: { [SETTINGS]: ALL } });
  await expect(report(protect, { ...APP, gates: ["review"] })).rejects.toMatchObject({
    repair: expect.stringMatching(/^add "observe: \[signatures, red-marker\]" under policies .* from acme\/\.github/),
  });
});

it("doctor warns of observed gates, and does not ask to require them", async () => {
  const { report } = await adopted({ files: { [SETTINGS]: ALL } });
  const { checks } = await report(doctor, APP);
  expect(checks.filter(({ check }) => ["observe", "gate-required", "ledger"].includes(check))).toMatchObject([
    { check: "observe", state: "warning", repair: expect.stringContaining("line 3") },
    { check: "ledger", state: "warning" },
  ]);
});

it("status says what is observed, and what would be blocked", async () => {
  const { run, pr } = await observed();
  const [all, one] = await Promise.all([run("status"), run(`status ${pr.number} --json`)]);
  expect(all.stdout).toContain("Observed, and so blocking nothing: teamgate/signatures, teamgate/review");
  expect(all.stdout).toContain("0 blocked. Enforcing and requiring every gate would block 1 more");
  expect(all.stdout).toContain("Observing: would refuse");
  expectExit(one, "status.passed");
  expect(one.json.observed).toHaveLength(3);
  expect(one.json.pulls[0].gates[0]).toMatchObject({ verdict: "passed", would_be: "refused" });
});

it("the status page and the badge say what is observed", async () => {
  const { runner, pr } = await observed();
  const text = async (path) => (await fetch(`${runner.url}${path}`)).text();
  expect(await text("/status/acme/web")).toMatch(/Observed, and so blocking nothing[\s\S]*Observing: would refuse/);
  expect(await text(`/badge/acme/web/pull/${pr.number}.svg`)).toContain("signatures observed");
});
