import type { IssueUpdated, SuiteFlaked } from "../../../schema/generated/ledger-event.js";
import { digestOf } from "../../base/digest.js";
import { onceEach } from "../../base/once.js";
import { readReports } from "../../context/read-reports.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { isSameName } from "../../context/rules/check-reports.js";
import type { CommitEvidence } from "../../gates/red-marker/read-evidence.js";
import { evidenceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import type { IssueText } from "../../gates/red-marker/tracking-issue.js";
import { UnreadableLedger } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import { flakesPath, ISSUES_PATH } from "../../ledger/paths.js";
import { ownHeader, transact } from "../../ledger/transact.js";
import { isObserved } from "../../verdict/observed.js";
import { flakyJobIssue, watchedSuiteIssue } from "./report.js";

/** Results can be listed only by commit, so only this many of a branch's newest are searched for a suite's latest. */
const NEWEST_COMMITS = 10;

/** A job gets an issue once it has flaked this often. */
const FLAKY = { times: 3, days: 14 };

/** What the issue about one topic should say. */
interface WantedIssue extends IssueText {
  topic: string;
  /** The result that it reports. Each is shown once, so an issue that a person closed stays closed until the next. */
  source: string;
  commit: string | null;
  open: boolean;
}

/** Opens an issue for each suite under `watch` that last failed, and closes it once it passes. `sha` has a new result. */
export async function watchSuites(context: RepoContext, sha: string | undefined): Promise<void> {
  const { watch } = context.policy.settings;
  const reportsOn = onceEach((commit: string) => readReports(context, commit, watch));
  for (const branch of await integrationBranches(context)) {
    const tip = await context.tipOf(branch);
    const line = tip ? await context.repo.history.mainline(tip) : [];
    if (sha && !line.includes(sha)) continue;
    const commits = line.filter((commit, index) => index < NEWEST_COMMITS || commit === sha);
    const blocking = await context.suitesOf(branch);
    for (const suite of watch.filter((name) => !blocking.some((other) => isSameName(name, other)))) {
      if (sha && !evidenceOf(await reportsOn(sha), suite, branch)) continue;
      for (const commit of commits) {
        const evidence = evidenceOf(await reportsOn(commit), suite, branch);
        if (!evidence) continue;
        await showResult(context, { ...evidence, sha: commit }, line);
        break;
      }
    }
  }
}

async function showResult(context: RepoContext, result: CommitEvidence, line: readonly string[]): Promise<void> {
  const { suite, branch, sha: commit, passed, source } = result;
  const topic = context.redact(`the watched suite ${suite.toLowerCase()} on ${branch}`);
  const last = await lastUpdateOf(new Ledger(context.repo.ledger), topic);
  const isOlder = line.slice(0, line.indexOf(commit)).includes(last?.commit ?? "");
  if (isOlder || (passed ? !last?.open : isObserved(context.policy, "red-marker"))) return;
  const text = watchedSuiteIssue(result, context);
  await showIssue(context, { topic, source, commit, ...text, open: !passed });
}

export async function addFlake(
  context: RepoContext,
  ledger: Ledger,
  commit: string,
  flake: Pick<SuiteFlaked, "branch" | "suite" | "jobs" | "url">,
): Promise<void> {
  const header = ownHeader(context, commit, `flake:${commit}:${flake.branch}:${flake.suite}`);
  try {
    await ledger.add(flakesPath(context.now()), { ...header, type: "suite.flaked", ...flake });
  } catch (error) {
    // A damaged count of flakes must not keep the branch red.
    if (!(error instanceof UnreadableLedger)) throw error;
  }
}

/** Opens or updates the issue of each job that flakes often. */
export async function reportFlakyJobs(context: RepoContext): Promise<void> {
  const ledger = new Ledger(context.repo.ledger);
  const from = new Date(context.now().getTime() - FLAKY.days * 86_400_000);
  const months = await Promise.all(
    [...new Set([from, context.now()].map(flakesPath))].map((path) => ledger.events(path)),
  );
  const byJob = new Map<string, { job: string; flakes: SuiteFlaked[] }>();
  for (const flake of months.flat()) {
    if (flake.type !== "suite.flaked" || new Date(flake.at) < from) continue;
    for (const name of flake.jobs.length > 0 ? flake.jobs : [flake.suite]) {
      const job = name === flake.suite ? name : `${flake.suite} / ${name}`;
      const topic = `the flaky job ${job.toLowerCase()}`;
      byJob.set(topic, { job, flakes: [...(byJob.get(topic)?.flakes ?? []), flake] });
    }
  }
  for (const [topic, { job, flakes }] of byJob) {
    const last = flakes.at(-1);
    if (!last || flakes.length < FLAKY.times) continue;
    const text = flakyJobIssue(context.redact(job), flakes, FLAKY.days, context.about.url);
    await showIssue(context, { topic, source: `${last.source}:${last.at}`, commit: last.commit, ...text, open: true });
  }
}

async function lastUpdateOf(ledger: Ledger, topic: string): Promise<IssueUpdated | undefined> {
  const updates = (await ledger.events(ISSUES_PATH)).filter((event) => event.type === "issue.updated");
  return updates.findLast((update) => update.topic === topic);
}

/** Opens, updates or closes the one issue about a topic. After Teamgate has closed it, the topic gets a new one. */
async function showIssue(context: RepoContext, wanted: WantedIssue): Promise<void> {
  const { threads } = context.repo;
  const { topic, source, commit, title, open } = wanted;
  const last = await lastUpdateOf(new Ledger(context.repo.ledger), topic);
  if (last?.source === source) return;
  const tag = `<!-- teamgate:issue ${digestOf(topic).slice(0, 16)} -->`;
  const body = `${tag}\n${wanted.body}`;
  // An issue may exist already, if a job crashed or lost GitHub's response between opening and recording it.
  const known = last?.open ? last.issue : (await threads.ownIssues()).find((one) => one.body.startsWith(tag))?.number;
  if (known) await threads.updateIssue(known, { body, open });
  const issue = known ?? (open ? await threads.openIssue(title, body) : null);
  if (issue === null) return;

  const saved = await transact(context.repo.ledger, async (ledger) => {
    const current = await lastUpdateOf(ledger, topic);
    if (current?.source === source || (current?.open && current.issue !== issue)) return;
    await ledger.add(ISSUES_PATH, { ...ownHeader(context, commit, source), type: "issue.updated", topic, issue, open });
  });
  // Two workflow runs each opened one.
  if ((await lastUpdateOf(saved, topic))?.issue !== issue) await threads.updateIssue(issue, { open: false });
}
