import type { Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { UnrecordedRed } from "../../ports/backlog.js";

/** Keeps the gate from passing on the branches whose markers could not be written. */
export async function holdBack(
  context: RepoContext,
  reds: readonly Omit<UnrecordedRed, "repair">[],
  cause: Failure,
): Promise<void> {
  const repair = cause.repair ?? "teamgate doctor looks for the cause";
  const all = [
    ...(await context.unrecordedReds()),
    ...reds.map(({ sha, suite, branch }) => ({ sha, suite, branch, repair })),
  ];
  await context.backlog?.keep([...new Map(all.map((red) => [`${red.sha} ${red.branch} ${red.suite}`, red])).values()]);
}

/** For failures that are now on the record, or moot. */
export async function release(context: RepoContext, isSettled: (red: UnrecordedRed) => boolean): Promise<void> {
  const known = await context.unrecordedReds();
  if (!known.some(isSettled)) return;
  await context.backlog?.keep(known.filter((red) => !isSettled(red)));
  for (const { branch } of known.filter(isSettled)) context.enqueue({ kind: "branch", branch });
}
