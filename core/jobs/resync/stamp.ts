import { isDeepStrictEqual } from "node:util";
import { digestOf } from "../../base/digest.js";
import type { PullContext } from "../../context/pull-context.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Ledger } from "../../ledger/ledger.js";
import { BLOCKED_COMMITS_PATH, REPAIRS_PATH, threadPath } from "../../ledger/paths.js";
import type { SurveyedOpenPull, SurveyedResult } from "../../ports/activity.js";
import { checkOf, statusOf } from "../../verdict/result.js";
import { checkName, type Gate, type Verdict } from "../../verdict/verdict.js";
import { lastResults, publish } from "../publish.js";
import { policyFingerprint } from "./changed-policy.js";
import { unlessDamaged } from "./resync-context.js";

// A stamp is a digest of what a pull request was judged on, and of the results. It is kept on GitHub, after a "#" in
// the signatures result's external id or link, so that a resync with no memory can tell that nothing has changed.

/** Raise this in a release that changes verdicts, so that open pull requests are judged again. */
const RULES_VERSION = 2;
const STAMPED_GATES = ["signatures", "review"] as const;

/** Returns what the verdicts of each of these pull requests take from the policy and the ledger, markers aside. */
export async function readSources(
  context: RepoContext,
  ledger: Ledger,
  numbers: readonly number[],
): Promise<(number: number) => unknown> {
  const tip = await ledger.tip();
  // The resync also needs to know whether there are blocked commits, and one query serves for all.
  const paths = [BLOCKED_COMMITS_PATH, REPAIRS_PATH, ...numbers.map(threadPath)];
  const files = tip.kind === "at" ? await context.repo.activity.hashes(tip.commit, paths) : null;
  const isDamaged = (await unlessDamaged(() => ledger.markers())) === null;
  const common = [RULES_VERSION, await policyFingerprint(context), isDamaged];
  return (number) => [common, files?.get(REPAIRS_PATH), files?.get(threadPath(number))];
}

/** Teamgate's own latest result for a gate. */
export async function shownResult(
  { repo, writes }: RepoContext,
  { results }: SurveyedOpenPull,
  gate: Gate,
): Promise<SurveyedResult | undefined> {
  const self = writes.results?.as === "checks" && gate !== "red-marker" ? writes.results.appId : await repo.self();
  return results.find(({ name, by }) => name === checkName(gate) && by === self);
}

export async function isStamped(context: RepoContext, pull: SurveyedOpenPull, state: unknown): Promise<boolean> {
  const shown = await Promise.all(STAMPED_GATES.map((gate) => shownResult(context, pull, gate)));
  const isCheck = context.writes.results?.as === "checks";
  const results = shown.map((result) => [result?.state, isCheck ? result?.text.split("#")[0] : result?.text]);
  return (isCheck ? shown[0]?.text : shown[0]?.url)?.endsWith(`#${digestOf([state, results])}`) ?? false;
}

/**
 * Call this last, once a job has done all its work. The policy and the ledger go in as this job read them, so a read
 * that was out of date gives a stamp that no resync accepts.
 */
export async function leaveStamp(
  { context, pull }: PullContext,
  ledger: Ledger,
  surveyed: string,
  verdicts: readonly Verdict[],
): Promise<void> {
  const { repo, writes } = context;
  const posted = STAMPED_GATES.flatMap((gate) => verdicts.filter((verdict) => verdict.gate === gate));
  const [signatures] = posted;
  if (!writes.results || !writes.ledger || !signatures) return;
  const state = [surveyed, (await readSources(context, ledger, [pull.number]))(pull.number)];

  if (writes.results.as === "checks") {
    const stamp = digestOf([state, posted.map(checkOf).map(({ conclusion, digest }) => [conclusion, digest])]);
    const { name, digest } = checkOf(signatures);
    const run = (await repo.results.checkRuns(pull.head.sha, writes.results.appId)).find((each) => each.name === name);
    if (run?.externalId.startsWith(digest)) await repo.activity.setExternalId(run.id, `${digest}#${stamp}`);
    return;
  }
  const stamp = digestOf([state, posted.map(statusOf).map((status) => [status.state, status.description])]);
  const url = `${signatures.url ?? writes.results.url ?? context.about.url}#${stamp}`;
  // Another workflow run may have posted a newer result, as after a change of policy.
  const last = lastResults(context, pull.head.sha);
  const wanted = statusOf(signatures);
  const shown = (await last.statuses()).find(({ name }) => name.toLowerCase() === wanted.name);
  if (shown?.state !== wanted.state) return;
  const { fault } = await publish(context, pull.head.sha, [{ ...signatures, url }], false, last);
  if (fault) throw fault;
  // A status cannot be edited, and the new one may have landed on top of another workflow run's.
  if (!isDeepStrictEqual(await repo.pulls.get(pull.number), pull))
    context.enqueue({ kind: "pull", number: pull.number });
}
