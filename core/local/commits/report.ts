import { clipped, counted, shortSha } from "../../base/strings.js";
import { oneLine } from "../../base/text.js";
import { botOf } from "../../gates/signatures/report/not-by-agents.js";
import { repairsOfUnknown } from "../../gates/signatures/report/unknown-signers.js";
import { isFixedBySigning, type TextKind, type Violation } from "../../gates/signatures/rules/signature-violations.js";
import type { Policy, Signatures } from "../../policy/policy.js";

// These quote subjects and forbidden lines, so they are for a local terminal and never for publishing.

export interface Difference extends Partial<Violation> {
  what: string;
  repair: string;
}

interface Named {
  hash: string;
  subject: string;
  authorEmail?: string;
  violations: readonly Violation[];
}

export const SIGN_AS_RUNNING =
  "sign as a seat of the model that is running, adding one to the team file if it has none";

const WIDEST_QUOTE = 200;
const MOST_SIGNATURES = 12;
const ONLY_FOR_AGENTS = [
  "If you are an agent, sign only as the model that you are. If it is not listed, add a seat to the team file.",
  "If you are a person, do not sign. List your address under identity.humans, or comment /teamgate sign on the pull request.",
].join("\n");

export function commitDifferences(commits: readonly Named[], policy: Policy): Difference[] {
  return commits.flatMap(({ hash, subject, authorEmail = "", violations }) =>
    violations.map((violation) => {
      const name = `commit ${shortSha(hash)} "${subject}"`;
      return differenceOf(name, violation, commitRepair(violation, authorEmail, policy), policy);
    }),
  );
}

function commitRepair(violation: Violation, authorEmail: string, policy: Policy): string {
  const bot = violation.kind === "signature-missing" && botOf(authorEmail, policy);
  if (bot) return `a bot cannot sign. For its verified commits to pass, list ${bot} under unsigned in the settings`;
  const change = changeFor(violation, "commit", policy.commits);
  if (isFixedBySigning(violation)) return `${change} (teamgate sign does this for a whole branch)`;
  return `${change} (git commit --amend for the newest commit, git rebase -i for an older one)`;
}

/** For a message that is not yet a commit. */
export function draftDifferences(violations: readonly Violation[], policy: Policy): Difference[] {
  return violations.map((one) => differenceOf("commit message", one, changeFor(one, "commit", policy.commits), policy));
}

export function bodyDifferences(violations: readonly Violation[], policy: Policy): Difference[] {
  return violations.map((violation) => {
    const repair = `${changeFor(violation, "body", policy.bodies)} (its author can edit it on the pull request)`;
    return differenceOf("pull request body", violation, repair, policy);
  });
}

/** Each difference with its line and its repair, then the signatures that would pass. */
export function describeDifferences(differences: readonly Difference[], { accepted }: Signatures): string[] {
  const blocks = differences.map(({ what, repair, text }) => {
    const quote = text === undefined ? "" : `  > ${clipped(text, WIDEST_QUOTE)}\n`;
    // The accepted signatures follow, so the template is left out.
    return `${what.replace(/(?<=: no signature): expected ".*"/, "")}\n${quote}  repair: ${repair}\n`;
  });
  if (!differences.some(({ kind }) => kind === "signature-missing")) return blocks;
  const shown = [...accepted.keys()].slice(0, MOST_SIGNATURES);
  if (accepted.size > shown.length) shown.push(`and ${accepted.size - shown.length} more`);
  const heading = accepted.size > 0 ? "accepted signatures:" : "the team file lists no seat, so no signature can pass";
  return [...blocks, `${[heading, ...shown].join("\n  ")}\n${ONLY_FOR_AGENTS}\n`];
}

export function describeSummary(summary: Record<"commits" | "refused" | "exempt" | "skipped", number>): string {
  const skipped = summary.skipped > 0 ? `, ${summary.skipped} skipped by since` : "";
  return `${counted(summary.commits, "commit")} checked: ${summary.refused} refused, ${summary.exempt} exempt${skipped}`;
}

function differenceOf(name: string, violation: Violation, repair: string, policy: Policy): Difference {
  const what = `${name}${violation.line ? `, line ${violation.line}` : ""}: ${violation.message}`;
  const addSeat = violation.kind === "signature-unknown" ? seatRepair(violation.text ?? "", policy) : null;
  return { what, repair: addSeat ?? repair, ...violation };
}

function seatRepair(signature: string, policy: Policy): string | null {
  const { seats, signatures } = repairsOfUnknown(signature, policy);
  if (!seats[0]) return null;
  const add = `if that model did write it, keep the signature and add this under seats in the team file: ${oneLine(seats[0])}`;
  const same = signatures.slice(0, MOST_SIGNATURES).map((line) => `"${line}"`);
  return same.length > 0 ? `this model signs as ${same.join(" or ")}; ${add}` : add;
}

function changeFor({ kind }: Violation, text: TextKind, { position }: Signatures): string {
  const whole = text === "commit" ? "the message" : "the pull request body";
  const block = text === "commit" && position === "trailer" ? ", in a paragraph of trailers only" : "";
  switch (kind) {
    case "forbidden":
      return `take the line out of ${whole}`;
    case "signature-missing":
      return `end ${whole} with a seat's signature${block}`;
    case "signature-unknown":
      return "sign as the model that wrote it, and add that seat to the team file";
    case "signature-in-prose":
    case "signature-misplaced":
      return `move the signature to the end of ${whole}${block}`;
  }
}
