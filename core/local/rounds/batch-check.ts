import { attempt, Failure } from "../../base/failure.js";
import { clipped, shortSha } from "../../base/strings.js";
import { checkCommits } from "../../gates/signatures/rules/check.js";
import { lightCheck } from "../checks/light-check.js";
import type { LocalContext } from "../checks/local-context.js";
import type { Selected } from "../selection/describe.js";
import { doneFailure } from "./done.js";
import { record, startTiming } from "./record.js";
import { inScratch, type RoundHost } from "./round-host.js";
import type { BatchResult } from "./rules/record.js";

/** Failures that a builder's work can cause. Any other comes from the machine or settings, and stops the batch. */
const BUILDER_FAILURES = ["timed-out", "install"];

export type Stop = { stopped_by: NonNullable<BatchResult["stopped_by"]>; detail: string };

/** Checks commit messages before merging. Fixing one at the close would mean rewriting the round's history. */
export async function signatureStop(host: RoundHost, commit: string, known: readonly string[]): Promise<Stop | null> {
  const policy = await host.policy();
  for await (const commits of host.history.commits([commit, ...known.map((tip) => `^${tip}`)])) {
    for (const { commit: found, violations } of checkCommits(commits, policy)) {
      if (violations[0])
        return { stopped_by: "signatures", detail: `commit ${shortSha(found.hash)}: ${violations[0].message}` };
    }
  }
  return null;
}

/** Runs the light check and `done.batch` on the changes from `onto` to `merged`, which are the work of `seats`. */
export async function checkMerged(
  host: RoundHost,
  onto: string,
  merged: string,
  seats: string,
): Promise<Stop | Selected> {
  const check = async (there: LocalContext): Promise<Stop | Selected> => {
    const timing = startTiming("light-check", host.limits.lightCheck);
    const { failure, privateHits, selection } = await lightCheck(there, onto).finally(() =>
      record(host, timing(seats)),
    );
    if (privateHits.length > 0)
      return lightStop(`it adds private text at ${privateHits.join(", ")}; rewrite those commits without it`);
    if (failure) {
      const where = failure.files.join(", ") || failure.output.trim().slice(-400);
      return lightStop(`the ${failure.step} step failed: ${where}`);
    }
    const detail = await doneFailure(host, there, "batch", seats);
    return detail ? { stopped_by: "done.batch", detail } : selection;
  };
  const checked = await attempt(() => inScratch(host, merged, check));
  if (!(checked instanceof Failure)) return checked;
  if (BUILDER_FAILURES.includes(checked.id)) return lightStop(checked.message);
  throw checked;
}

function lightStop(detail: string): Stop {
  return { stopped_by: "light-check", detail: clipped(detail, 1000) };
}
