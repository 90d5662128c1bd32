import { digestOf } from "../base/digest.js";
import { markdownOf } from "../base/markdown.js";
import { clipped } from "../base/strings.js";
import { plain } from "../base/text.js";
import { type Annotation, blocksOf, checkName, LONGEST_STATUS, type Verdict } from "./verdict.js";

/** A commit status, as posted. */
export interface StatusOutput {
  name: string;
  state: "success" | "pending" | "failure" | "error";
  /** At most 140 characters. */
  description: string;
  url: string | null;
  /** It takes a pass away, so it is written before anything else. */
  revokes?: boolean;
}

/** A check run, as posted. */
export interface CheckOutput {
  name: string;
  /** Null while in progress. */
  conclusion: "success" | "failure" | "cancelled" | null;
  title: string;
  summary: string;
  annotations: Annotation[];
  /** It takes a pass away, so it is written before anything else. */
  revokes?: boolean;
  /** The run's external id. It tells a later job whether anything here has changed, and ends with who acts next. */
  digest: string;
}

// Never `neutral` or `skipped`: GitHub lets both merge.
const CONCLUSIONS = { passed: "success", waiting: null, refused: "failure", undecided: "failure" } as const;
const STATUSES = { passed: "success", waiting: "pending", refused: "failure", undecided: "error" } as const;
const ANNOTATIONS_PER_REQUEST = 50;

export function statusOf({ gate, state, headline, url }: Verdict): StatusOutput {
  // GitHub is reported to reject descriptions that contain four-byte characters, such as emoji.
  const description = clipped(plain(headline).replace(/[\u{10000}-\u{10FFFF}]/gu, "?"), LONGEST_STATUS).trim();
  return { name: checkName(gate), state: STATUSES[state], description, url: url ?? null };
}

export function checkOf(verdict: Verdict): CheckOutput {
  const output = {
    name: checkName(verdict.gate),
    conclusion: CONCLUSIONS[verdict.state],
    title: clipped(plain(verdict.headline), 250),
    summary: markdownOf(blocksOf(verdict)),
    annotations: (verdict.annotations ?? []).slice(0, ANNOTATIONS_PER_REQUEST),
  };
  return { ...output, digest: `${digestOf(output)}${whoActs(verdict)}` };
}

function whoActs({ needsPerson }: Verdict): string {
  if (needsPerson === undefined) return "";
  return needsPerson ? ":person" : ":anyone";
}

/** Reads `needsPerson` back from a check run's external id. Undefined if it does not say. */
export function needsPersonIn(externalId: string): boolean | undefined {
  const who = /:(person|anyone)\b/.exec(externalId)?.[1];
  return who === undefined ? undefined : who === "person";
}
