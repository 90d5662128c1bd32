import { own, paragraph, type Text, t } from "../base/text.js";
import type { Policy } from "../policy/policy.js";
import { checkName, GATES, type Gate, LONGEST_STATUS, STATES, type State, type Verdict } from "./verdict.js";

const TITLES: Record<State, string> = {
  passed: "Observing: would pass",
  waiting: "Observing: would wait",
  refused: "Observing: would refuse",
  undecided: "Observing: would be undecided",
};

export function isObserved({ settings }: Policy, gate: Gate): boolean {
  return settings.policies.observe.includes(gate);
}

export function observedNames(policy: Policy): `teamgate/${Gate}`[] {
  return GATES.filter((gate) => isObserved(policy, gate)).map(checkName);
}

/** A line for the top of a report, or null when every gate is enforced. */
export function observingText(policy: Policy): string | null {
  const names = observedNames(policy);
  return names.length > 0 ? `Observed, and so blocking nothing: ${names.join(", ")}` : null;
}

/** The verdict as it is posted: an observed gate passes, and says what it would have decided. */
export function asPosted(verdict: Verdict, policy: Policy): Verdict {
  const { gate, state, headline, details, annotations } = verdict;
  if (!isObserved(policy, gate)) return verdict;
  const note = t`Nothing is blocked: ${own(checkName(gate))} is listed under ${"policies.observe"} in the settings.`;
  return {
    ...verdict,
    state: "passed",
    wouldBe: state,
    headline: t`${own(TITLES[state])}. ${state === "undecided" ? causeIn(headline) : headline}`,
    details: state === "passed" ? details : [paragraph(note), ...details],
    annotations: annotations?.map((annotation) => ({ ...annotation, level: "notice" })),
  };
}

/** How many characters of a refusal's headline a commit status keeps. */
export function roomForRefusal(policy: Policy, gate: Gate): number {
  return LONGEST_STATUS - (isObserved(policy, gate) ? `${TITLES.refused}. `.length : 0);
}

/** Removes the "Undecided:" prefix, which the title already says. */
function causeIn(headline: Text): Text {
  return headline.map((span) => (typeof span === "string" ? span.replace(/^Undecided: /, "") : span));
}

/** Reads from a posted title what an observed gate would have decided. Undefined if it was not observed. */
export function wouldBeIn(title: string): State | undefined {
  return STATES.find((state) => title.startsWith(TITLES[state]));
}

/** Whether this gate does not pass, or would not if it were enforced. */
export function isAgainst({ state, wouldBe }: Verdict): boolean {
  return (wouldBe ?? state) !== "passed";
}
