import type { Failure } from "../base/failure.js";
import { type Block, code, paragraph, type Text, t } from "../base/text.js";

export const GATES = ["signatures", "review", "red-marker"] as const;
export type Gate = (typeof GATES)[number];

/** From best to worst. */
export const STATES = ["passed", "waiting", "refused", "undecided"] as const;
export type State = (typeof STATES)[number];

/** How many characters of a headline a commit status keeps. */
export const LONGEST_STATUS = 140;

export interface Annotation {
  path: string;
  line: number;
  level: "failure" | "warning" | "notice";
  title: string;
  message: string;
}

/** A way to get past a gate: who can do it, and the comment to paste if there is one. */
export interface WayOut {
  who: Text;
  commands: string[];
  /** It is not for whoever acts next, so a check folds it away. */
  isForOthers?: boolean;
}

export interface Verdict {
  gate: Gate;
  state: State;
  /** Only on an observed gate, whose state is always `passed`: what it would have decided. */
  wouldBe?: State;
  /** One line. */
  headline: Text;
  waysOut: WayOut[];
  details: Block[];
  /** Whether only a person can take the next step. Only the review gate says, and only when it does not pass. */
  needsPerson?: boolean;
  url?: string;
  annotations?: Annotation[];
  /** On a red-marker pass: the statuses to post so that a freeze ruleset lets the change through. */
  admissions?: string[];
}

export function checkName(gate: Gate): `teamgate/${Gate}` {
  return `teamgate/${gate}`;
}

export function isGateName(name: string): boolean {
  return GATES.some((gate) => checkName(gate) === name.toLowerCase());
}

export const ADMISSION_PREFIX = "teamgate/admitted-";

/** Whether this is a status that a freeze ruleset requires. */
export function isAdmissionName(name: string): boolean {
  return name.toLowerCase().startsWith(ADMISSION_PREFIX);
}

/** The verdict with the worst state. On a tie, the first. */
export function worstOf<T extends { state: State }>(verdicts: readonly T[]): T | undefined {
  return verdicts.toSorted((a, b) => STATES.indexOf(b.state) - STATES.indexOf(a.state))[0];
}

export function undecided(gate: Gate, { message, repair }: Pick<Failure, "message" | "repair">): Verdict {
  const [cause = "", ...more] = message.split("\n");
  return {
    gate,
    state: "undecided",
    headline: t`Undecided: ${cause}`,
    waysOut: [],
    details: [...(more.length > 0 ? [code("text", more)] : []), ...(repair ? [paragraph(t`Repair: ${repair}`)] : [])],
  };
}

/** What is wrong, then what the reader does about it, then what others can do. */
export function blocksOf({ headline, waysOut, details }: Verdict): Block[] {
  const group = (text: Text, ways: WayOut[]): Block => ({ kind: "group", text, blocks: ways.flatMap(wayOutBlocks) });
  const next = waysOut.filter(({ isForOthers }) => !isForOthers);
  const others = waysOut.filter(({ isForOthers }) => isForOthers);
  return [paragraph(headline), ...details, group([], next), group(t`What others can do`, others)];
}

export function wayOutBlocks({ who, commands }: WayOut): Block[] {
  return [paragraph(who), ...(commands.length > 0 ? [code("text", commands)] : [])];
}
