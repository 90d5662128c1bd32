// A branch with 2,000 green pull requests goes red under `red-freeze: ruleset`. The App is stopped at its second write,
// and every pull request then tries to merge.
import { freezeRulesetName } from "../../core/gates/red-marker/rules/freeze-ruleset.js";
import { GATES } from "../../core/verdict/verdict.js";
import { startFakeGitHub } from "../support/github/index.js";
import { APP_GRANTS, startApp } from "../support/hosts.js";
import { report } from "./measure.js";

const PULLS = 2000;
const gates = GATES.map((gate) => `teamgate/${gate}`);
const permissions = { ...APP_GRANTS.permissions, administration: "write" };
const github = await startFakeGitHub({ app: { ...APP_GRANTS, permissions }, contract: false });
const files = { ".github/teamgate.yml": "suites: [CI]\npolicies: { red-freeze: ruleset }" };
const repo = github.createRepo("acme/web", { files });
repo.require("main", gates);
repo.addRuleset({ name: freezeRulesetName("main"), enforcement: "disabled" });

// The passes are put in place, as judging each pull request would take most of the run.
github.outbox.enabled = false;
const [control, ...pulls] = Array.from({ length: PULLS + 1 }, (_, index) => {
  const pr = repo.openPull({ head: `feature-${index}` });
  for (const context of gates) repo.postStatus({ sha: pr.head, context, state: "success" });
  return pr;
});
report("before the failure: one more such pull request merges", Number(control.merge().merged), { atLeast: 1 });
github.outbox.enabled = true;
github.outbox.take();

const app = await startApp(github, { TEAMGATE_WRITES_PER_MINUTE: "80" });
const isWrite = ({ method, path }) => method !== "GET" && path.includes("/repos/");
const ledgerWrite = github.faults.hold(/POST .*\/git\/|createCommitOnBranch/);
repo.runWorkflow({ conclusion: "failure" });
const events = github.outbox.take();
github.calls.reset();
const start = performance.now();
await github.deliver(`${app.url}/api/github/webhooks`, events);
await ledgerWrite.reached;

const [first] = github.calls.matching(isWrite);
report("ruleset writes", github.calls.matching(/^PUT .*\/rulesets\//).length, { atLeast: 1, atMost: 1 });
report("calls before the first write", github.calls.list.indexOf(first), { unit: "calls" });
report("from the event to that write", (first.at - start) / 1000, { unit: "s" });
const green = pulls.filter((pr) => gates.every((gate) => pr.result(gate).state === "success"));
report("pull requests whose three gates are still green", green.length, { atLeast: PULLS });
const refused = pulls.filter((pr) => pr.merge().reason?.includes("teamgate/admitted-"));
report("merges that the ruleset refuses", refused.length, { atLeast: PULLS });
// The App is still waiting for its ledger write.
process.exit();
