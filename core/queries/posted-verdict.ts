import { t } from "../base/text.js";
import type { CheckRun, Results, Status } from "../ports/results.js";
import { wouldBeIn } from "../verdict/observed.js";
import { needsPersonIn } from "../verdict/result.js";
import { checkName, GATES, type Gate, type State, type Verdict } from "../verdict/verdict.js";
import { RECHECK } from "../verdict/ways-out.js";

/** A status or a check run. Only a check run has a summary, in Markdown, and an external id. */
interface Posted {
  name: string;
  state: string;
  description: string;
  url: string | null;
  summary?: string | null;
  externalId?: string | null;
}

/** Only for a review result that does not say who acts next: a status, or a check run from an earlier release. */
const NAMES_A_PERSON = /\b(owner|stalled|author commented|from a person)\b/i;

export type PostedVerdict = Verdict & Pick<Posted, "summary">;

export interface PostedPull {
  number: number;
  title: string;
  author: string;
  draft: boolean;
  head: string;
  branch: string;
  /** The owner of the fork that it comes from. */
  fork: string | null;
  base: string;
  /** Of two with one name, the first counts. */
  results: Posted[];
}

/**
 * Reads the gates' last posted results on a commit. The App posts mostly check runs, and the Action statuses.
 * To save calls, the kind that completed the previous commit's results is read first.
 */
export function postedReader(results: Results, gates: readonly Gate[]): (head: string) => Promise<Verdict[]> {
  let sources = [results.checkRuns, results.statuses];
  return async (head) => {
    const posted: (Status | CheckRun)[] = [];
    for (const source of sources) {
      posted.push(...(await source(head)));
      if (!gates.every((gate) => posted.some(({ name }) => name === checkName(gate)))) continue;
      sources = [source, ...sources.filter((other) => other !== source)];
      break;
    }
    const stateIn = (one: Status | CheckRun): string => ("state" in one ? one.state : (one.conclusion ?? "pending"));
    return postedVerdicts(
      posted.map((one) => ({ ...one, state: stateIn(one) })),
      gates,
    );
  };
}

/** Posted results, for display only. No gate relies on them, as anyone with write access can post a status. */
export function postedVerdicts(results: readonly Posted[], gates: readonly Gate[] = GATES): PostedVerdict[] {
  return gates.map((gate) => {
    const last = results.find(({ name }) => name === checkName(gate));
    if (!last) return unposted(gate);
    const { description, summary, url, externalId } = last;
    const state = stateOf(last.state, description);
    const wouldBe = state === "passed" ? wouldBeIn(description) : undefined;
    return {
      gate,
      state,
      wouldBe,
      needsPerson: needsPersonIn(externalId ?? "") ?? (gate === "review" && NAMES_A_PERSON.test(description)),
      headline: t`${description}`,
      waysOut: [],
      details: [],
      url: url ?? undefined,
      summary,
    };
  });
}

function unposted(gate: Gate): Verdict {
  return {
    gate,
    state: "waiting",
    headline: t`Teamgate has not posted this check yet`,
    waysOut: [RECHECK],
    details: [],
  };
}

function stateOf(posted: string, description: string): State {
  if (posted === "success") return "passed";
  if (posted === "pending") return "waiting";
  // A check run has one conclusion for both.
  return posted === "failure" && !/^(#\d+: )?Undecided:/.test(description) ? "refused" : "undecided";
}
