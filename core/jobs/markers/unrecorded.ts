import type { Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { UnrecordedFailure } from "../../ports/unrecorded-failures.js";

/** Keeps the gate from passing on the branches whose markers could not be written. */
export async function saveUnrecorded(
  context: RepoContext,
  failures: readonly Omit<UnrecordedFailure, "repair">[],
  cause: Failure,
): Promise<void> {
  const repair = cause.repair ?? "teamgate doctor looks for the cause";
  const all = [
    ...(await context.unrecordedReds()),
    ...failures.map(({ sha, suite, branch }) => ({ sha, suite, branch, repair })),
  ];
  await context.backlog?.keep([
    ...new Map(all.map((failure) => [`${failure.sha} ${failure.branch} ${failure.suite}`, failure])).values(),
  ]);
}

/** Forgets the failures that are now in the ledger, or no longer matter. */
export async function clearUnrecorded(
  context: RepoContext,
  isResolved: (failure: UnrecordedFailure) => boolean,
): Promise<void> {
  const known = await context.unrecordedReds();
  if (!known.some(isResolved)) return;
  await context.backlog?.keep(known.filter((failure) => !isResolved(failure)));
  for (const { branch } of known.filter(isResolved)) context.enqueue({ kind: "branch", branch });
}
