import { attempt, type Failure } from "../base/failure.js";
import { once } from "../base/once.js";
import { firstFault } from "../base/write-postponed.js";
import type { Host } from "../context/host.js";
import type { CheckRun, Status } from "../ports/results.js";
import { checkOf, type StatusOutput, statusOf } from "../verdict/result.js";
import { checkName, isAdmissionName, isGateName, type Verdict } from "../verdict/verdict.js";

/** GitHub's limit of statuses for one commit and context. */
const MAX_STATUSES = 1000;
const MINUTE_MS = 60_000;

export interface Published {
  /** Whether anything was written. */
  wrote: boolean;
  /** Whether a passing result was replaced by one that does not pass. */
  revoked: boolean;
  fault: Failure | null;
}

type Outcome = "unchanged" | "written" | "revoked";

interface LastResults {
  statuses(): Promise<Status[]>;
  runs(): Promise<CheckRun[]>;
}

/** What a commit's results are compared with. Each list is read when it is first needed. */
export function lastResults({ repo, writes: { results } }: Host, commit: string): LastResults {
  return {
    statuses: once(async () => (results ? repo.results.statuses(commit) : [])),
    runs: once(async () => (results?.as === "checks" ? repo.results.checkRuns(commit, results.appId) : [])),
  };
}

/** Whether this account has posted a gate's status on the commit. */
export async function hasPostedOn({ repo }: Host, commit: string): Promise<boolean> {
  const self = await repo.self();
  return (await repo.results.statuses(commit)).some(({ name, creator }) => creator === self && isGateName(name));
}

/** Writes each verdict that differs from our own last result. One failing write does not stop the others. */
export async function publish(
  host: Host,
  commit: string,
  verdicts: readonly Verdict[],
  force: boolean = false,
  { statuses, runs }: LastResults = lastResults(host, commit),
): Promise<Published> {
  const publishing = host.writes.results;
  if (!publishing) return { wrote: false, revoked: false, fault: null };
  const isJustBlocked = async (): Promise<boolean> => {
    const refused = verdicts.filter(({ gate, state }) => gate !== "red-marker" && state === "refused");
    const all = refused.length > 0 ? await runs().catch(() => []) : [];
    return refused.some(({ gate }) => {
      const last = all.find(({ name }) => name === checkName(gate));
      return last && (last.conclusion === "success" || host.now().getTime() - Date.parse(last.at) < MINUTE_MS);
    });
  };
  const outcomes = await Promise.all(
    verdicts.map((verdict) =>
      attempt(async () =>
        publishing.as === "checks" && verdict.gate !== "red-marker"
          ? writeCheck(host, commit, verdict, await runs(), force)
          : writeStatus(host, commit, statusOf(verdict), await statuses(), isJustBlocked),
      ),
    ),
  );
  const marker = verdicts.find(({ gate }) => gate === "red-marker");
  if (marker && publishing.as === "checks")
    outcomes.push(await attempt(async () => writeAdmissions(host, commit, marker, await statuses())));
  return {
    wrote: outcomes.some((outcome) => outcome !== "unchanged"),
    revoked: outcomes.includes("revoked"),
    fault: firstFault(outcomes),
  };
}

async function writeCheck(
  { repo }: Host,
  commit: string,
  verdict: Verdict,
  runs: readonly CheckRun[],
  force: boolean,
): Promise<Outcome> {
  const output = checkOf(verdict);
  const last = runs.find(({ name }) => name === output.name);
  if (last?.externalId.startsWith(output.digest) && last.conclusion === output.conclusion && !force) return "unchanged";
  if (last?.conclusion === null && !last.annotated) {
    await repo.results.updateCheckRun(last.id, output);
    return "written";
  }
  const revokes = last?.conclusion === "success" && output.conclusion !== "success";
  // A completed run cannot go back in progress, and annotations only ever add up, so a new run is made.
  // GitHub orders runs by completion in places, so an old pass must not outlive a new run that is waiting.
  if (last && (last.conclusion === null || (last.conclusion === "success" && output.conclusion === null))) {
    const title = "Replaced by a newer result";
    await repo.results.updateCheckRun(last.id, {
      ...output,
      conclusion: "cancelled",
      title,
      summary: title,
      annotations: [],
      digest: "replaced",
      revokes,
    });
  }
  await repo.results.createCheckRun(commit, { ...output, revokes });
  return revokes ? "revoked" : "written";
}

/** Posts the statuses that a freeze ruleset requires of a pass, or takes them back from a change that no longer passes. */
async function writeAdmissions(
  host: Host,
  commit: string,
  verdict: Verdict,
  statuses: readonly Status[],
): Promise<Outcome> {
  const latest = new Map(statuses.toReversed().map(({ name, state }) => [name.toLowerCase(), state]));
  const given = [...latest].flatMap(([name, state]) => (isAdmissionName(name) && state === "success" ? name : []));
  const outcomes: Outcome[] = [];
  for (const name of verdict.state === "passed" ? (verdict.admissions ?? []) : given)
    outcomes.push(await writeStatus(host, commit, { ...statusOf(verdict), name }, statuses));
  return outcomes.find((outcome) => outcome !== "unchanged") ?? "unchanged";
}

async function writeStatus(
  { repo, writes }: Host,
  commit: string,
  wanted: StatusOutput,
  statuses: readonly Status[],
  isJustBlocked: () => Promise<boolean> = async () => false,
): Promise<Outcome> {
  const named = statuses.filter(({ name }) => name.toLowerCase() === wanted.name);
  const self = named.length > 0 ? await repo.self() : null;
  const last = named.find(({ creator }) => creator === self);
  const same =
    last?.state === wanted.state && last.description === wanted.description && (!wanted.url || last.url === wanted.url);
  if (same || named.length >= MAX_STATUSES) return "unchanged";

  // The last status that GitHub allows can never be replaced, so it must not be a pass.
  const frozen = {
    state: "error",
    description: "This commit has reached GitHub's limit of 1,000 statuses. Push a new commit",
  } as const;
  const url = wanted.url ?? (writes.results?.as === "statuses" ? writes.results.url : null);
  const revokes = last?.state === "success" && wanted.state !== "success";
  // When writes are scarce, every commit's first block goes before any commit's second in that minute.
  const goesFirst = revokes && !(await isJustBlocked());
  await repo.results.postStatus(commit, {
    ...wanted,
    url,
    revokes: goesFirst,
    ...(named.length === MAX_STATUSES - 1 && frozen),
  });
  return revokes ? "revoked" : "written";
}
