import type { SuiteFlaked } from "../../../schema/generated/ledger-event.js";
import type { RepoContext } from "../../context/repo-context.js";
import { UnreadableLedger } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import { flakesPath } from "../../ledger/paths.js";
import { ownHeader } from "../../ledger/transact.js";
import { flakyJobIssue } from "./report.js";
import { showIssue } from "./show-issue.js";

/** A job gets an issue once it has flaked this often. */
const FLAKY = { times: 3, days: 14 };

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
