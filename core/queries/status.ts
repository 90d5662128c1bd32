import type { StatusReport } from "../../schema/generated/reports/status.js";
import { Failure } from "../base/failure.js";
import { inParallel } from "../base/in-parallel.js";
import { groupBy, unique } from "../base/lists.js";
import { onceEach } from "../base/once.js";
import { counted } from "../base/strings.js";
import { type Block, joined, list, own, paragraph, plain, type Text, t } from "../base/text.js";
import type { RepoContext } from "../context/repo-context.js";
import { requirePull } from "../context/require-pull.js";
import { markerText, markerWaysOut } from "../gates/red-marker/report.js";
import { judgePull } from "../jobs/pull/judge-pull.js";
import { nameOf } from "../policy/actor.js";
import type { Policy } from "../policy/policy.js";
import { isAgainst, observedNames, observingText } from "../verdict/observed.js";
import { checkName, type Verdict, wayOutBlocks } from "../verdict/verdict.js";
import { type Judged, verdictsReport } from "../verdict/verdicts-report.js";
import { type Overview, readOverview } from "./overview.js";

type Status = Pick<Overview, "problem" | "branches" | "markers"> & { pulls: readonly Judged[] };

export async function repositoryStatus(
  context: RepoContext,
): Promise<{ status: Status; blocked: number; report: StatusReport }> {
  const overview = await readOverview(context);
  const pulls = overview.pulls.map(({ pull, verdicts }) => ({ pull: pull.number, commit: pull.head.sha, verdicts }));
  const status = { ...overview, pulls };
  const requiredOn = onceEach((branch: string) => context.repo.requiredChecks(branch));
  const blocked = await inParallel(overview.pulls, ({ pull, verdicts }) =>
    isBlocked(verdicts, () => requiredOn(pull.trunk)),
  );
  return { status, blocked: blocked.filter(Boolean).length, report: statusReport(context, status) };
}

/** Judges one open pull request now. `context` must be read-only. */
export async function pullStatus(
  context: RepoContext,
  number: number,
): Promise<{ judged: Judged; trunk: string; blocked: boolean; report: StatusReport }> {
  const { state, trunk } = await requirePull(context.repo, number);
  const judged = state === "open" && (await judgePull(context, { kind: "pull", number }));
  if (!judged)
    throw new Failure("no-pull", `#${number} is no longer open`, `to see its history, run teamgate log ${number}`);
  if (judged.fault) throw judged.fault;
  const blocked = await isBlocked(judged.verdicts, () => context.repo.requiredChecks(trunk));
  return {
    judged,
    trunk,
    blocked,
    report: statusReport(context, { ...(await readOverview(context, 0)), pulls: [judged] }),
  };
}

function statusReport({ repo, policy }: RepoContext, { problem, branches, markers, pulls }: Status): StatusReport {
  const observed = observedNames(policy);
  return {
    schema: { name: "teamgate.status", version: 1 },
    repository: repo.name,
    problem: problem && { message: problem.message, repair: problem.repair },
    ...(observed.length > 0 && { observed }),
    branches,
    markers: markers.map(({ id, branch, suite, reason, since, commit, issue, claimed_by, fixes, freeze }) => ({
      ...{ id, branch, suite, reason, since, commit, issue },
      ...(freeze && { freeze }),
      claimed_by: claimed_by && nameOf(claimed_by),
      fixes: unique(fixes.map(({ pull }) => pull)),
    })),
    pulls: pulls.map(verdictsReport),
  };
}

/** Whether a gate that does not pass is among the checks that the rules of the pull request's base require. */
async function isBlocked(verdicts: readonly Verdict[], required: () => Promise<string[]>): Promise<boolean> {
  const failing = failingNames(verdicts);
  return failing.length > 0 && (await required()).some((name) => failing.includes(name.toLowerCase()));
}

export function failingNames(verdicts: readonly Verdict[]): string[] {
  return verdicts.filter(({ state }) => state !== "passed").map(({ gate }) => checkName(gate));
}

export function statusBlocks({ problem, branches, markers, pulls }: Status, blocked: number, policy: Policy): Block[] {
  const against = pulls.filter(({ verdicts }) => verdicts.some(isAgainst));
  const observing = observingText(policy);
  const notStopped = against.length - blocked;
  const more = notStopped > 0 ? `. Enforcing and requiring every gate would block ${notStopped} more` : "";
  const gap = paragraph(t``);
  const repair = problem?.repair ? t`. Repair: ${problem.repair}` : t``;
  return [
    ...(problem ? [paragraph(t`Undecided: ${problem.message}${repair}`)] : []),
    ...(observing ? [paragraph(own(observing))] : []),
    ...branches.map((branch) => paragraph(branchText(branch))),
    ...markers.flatMap((marker) => [
      gap,
      paragraph(markerText(marker)),
      ...markerWaysOut(marker, null, policy).flatMap(wayOutBlocks),
    ]),
    gap,
    paragraph(own(`${counted(pulls.length, "open pull request")}, ${blocked} blocked${more}`)),
    list(causeTexts(against)),
    ...(against.length > 0
      ? [paragraph(own("To see what one of them needs, run teamgate status with its number."))]
      : []),
  ];
}

function branchText({ name, state, frozen, suites }: Status["branches"][number]): Text {
  return t`${name} is ${own(frozen ? "frozen" : state)}; ${suites.length > 0 ? t`watching ${joined(suites)}` : t`no suite is watched`}`;
}

/** One line for each cause, with every pull request that has it. The most common cause comes first. */
function causeTexts(pulls: readonly Judged[]): Text[] {
  const causes = pulls.flatMap(({ pull, verdicts }) =>
    verdicts
      .filter(isAgainst)
      // An observed gate's headline already says what it would decide.
      .map(({ gate, state, wouldBe, headline }) => ({
        pull,
        cause: `${gate}${wouldBe ? "" : ` ${state}`}: ${plain(headline)}`,
      })),
  );
  return [...groupBy(causes, ({ cause }) => cause)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([cause, all]) => t`${all.map(({ pull }) => `#${pull}`).join(", ")} ${cause}`);
}
