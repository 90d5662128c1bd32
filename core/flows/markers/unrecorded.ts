import type { Failure } from "../../report/failure.js";
import type { UnrecordedRed } from "../ports/backlog.js";
import type { Site } from "../site.js";

/** Keeps the gate from passing on the branches whose markers could not be written. */
export async function holdBack(
  site: Site,
  reds: readonly Omit<UnrecordedRed, "repair">[],
  cause: Failure,
): Promise<void> {
  const repair = cause.repair ?? "teamgate doctor looks for the cause";
  const all = [
    ...(await site.unrecordedReds()),
    ...reds.map(({ sha, suite, branch }) => ({ sha, suite, branch, repair })),
  ];
  await site.backlog?.keep([...new Map(all.map((red) => [`${red.sha} ${red.branch} ${red.suite}`, red])).values()]);
}

/** For failures that are now on the record, or moot. */
export async function release(site: Site, isSettled: (red: UnrecordedRed) => boolean): Promise<void> {
  const known = await site.unrecordedReds();
  if (!known.some(isSettled)) return;
  await site.backlog?.keep(known.filter((red) => !isSettled(red)));
  for (const { branch } of known.filter(isSettled)) site.enqueue({ kind: "branch", branch });
}
