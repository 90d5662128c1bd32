import { threadPath } from "../../ledger/paths.js";
import { nextFindingNumber } from "../../review/acts.js";
import type { Ledger } from "../ledger/ledger.js";
import type { PullCase } from "./pull-case.js";

/** Pull requests from the same branch that were closed unmerged since its last merge, newest first. */
export async function predecessorsOf({ site, pull }: PullCase): Promise<number[]> {
  const ended = await site.repo.pulls.endedFrom(pull.head.label);
  const merged = ended.findIndex(({ state }) => state === "merged");
  return ended.slice(0, merged < 0 ? undefined : merged).map(({ number }) => number);
}

/** Closures come along too, and hold here only if the change is the same. */
export async function inheritFindings(subject: PullCase, ledger: Ledger): Promise<void> {
  const { number, state } = subject.pull;
  if (state !== "open" || (await ledger.tip()).kind === "unused") return;
  for (const earlier of await predecessorsOf(subject)) {
    const here = (await ledger.thread(number)).findings.map(({ raised }) => raised);
    const known = new Set(here.map(({ origin, finding }) => origin ?? `${number}:${finding}`));
    let next = nextFindingNumber(here.map(({ finding }) => finding));
    for (const { raised, acts } of (await ledger.thread(earlier)).findings) {
      const origin = raised.origin ?? `${earlier}:${raised.finding}`;
      if (known.has(origin)) continue;
      const [finding, source] = [`F${next++}`, `inherited:${origin}`];
      await ledger.add(
        threadPath(number),
        { ...raised, finding, origin, source },
        ...acts.map((act) => ({ ...act, findings: [finding], source })),
      );
    }
  }
}
