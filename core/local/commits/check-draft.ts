import { checkCommits } from "../../gates/signatures/rules/check.js";
import { signersOfLine } from "../../policy/identity.js";
import { linesOf } from "../../policy/lines.js";
import { isSameModel, isVersionOf, namesModel, versionIn } from "../../policy/model-names.js";
import type { Policy } from "../../policy/policy.js";
import { requireSeat } from "../../policy/team.js";
import { parseSignature, renderSignature, type Signer } from "../../policy/template.js";
import { type Difference, draftDifferences, SIGN_AS_RUNNING } from "./report.js";
import { type Cleanup, signDraft, storedMessage } from "./rules/draft.js";

/** What is known of a commit while its message is being written. */
export interface PendingCommit {
  cleanup: Cleanup;
  authorEmail: string;
  isMerge: boolean;
  /** The message of the commit that this one amends or replays, else empty. */
  earlierMessage: string;
}

/** `TEAMGATE_SEAT` and `TEAMGATE_MODEL`. */
export interface Committer {
  seat: string | null;
  model: string | null;
}

export interface CheckedDraft {
  /** The message file as it should now read. */
  text: string;
  /** The signature that was added. */
  signed: string | null;
  differences: Difference[];
}

/** Adds the committer's signature to a commit message file, then checks the message that git will store. */
export function checkDraft(draft: string, pending: PendingCommit, committer: Committer, policy: Policy): CheckedDraft {
  const signature =
    committer.seat && policy.requiresSignatures ? signatureOf(committer.seat, committer.model, policy) : null;
  const text = signature ? signDraft(draft, signature, policy.commits, pending.cleanup) : draft;
  const message = storedMessage(text, pending.cleanup);
  const commit = { hash: "", message, authorEmail: pending.authorEmail, parentCount: pending.isMerge ? 2 : 1 };
  const violations = checkCommits([commit], policy).flatMap((checked) => checked.violations);
  // Signatures from the amended commit are for earlier work, so they need not match the running model.
  const inherited = new Set(linesOf(pending.earlierMessage).filter((line) => line !== signature));
  const otherModels = committer.model ? signedByOthers(message, committer.model, inherited, policy) : [];
  return {
    text,
    signed: text === draft ? null : signature,
    differences: [...draftDifferences(violations, policy), ...otherModels],
  };
}

function signatureOf(name: string, model: string | null, { team, commits, settings }: Policy): string {
  const seat = requireSeat(team, name, "set TEAMGATE_SEAT to");
  return renderSignature(commits.template, model && settings.attribution === "any" ? inVersionOf(seat, model) : seat);
}

/** Under `attribution: any`, sign with the version of the seat's model that is running. */
function inVersionOf(seat: Signer, running: string): Signer {
  const version = versionIn(running);
  if (!version || namesModel(seat, running) || !isVersionOf(seat, running)) return seat;
  return { ...seat, version, display: `${seat.model} ${version}` };
}

function signedByOthers(message: string, model: string, inherited: ReadonlySet<string>, policy: Policy): Difference[] {
  return linesOf(message).flatMap((text, index): Difference[] => {
    if (inherited.has(text) || !signersOfLine(text, policy.commits, policy)?.length) return [];
    const { display } = parseSignature(policy.commits.template, text);
    const seats = policy.commits.accepted.get(text) ?? [];
    if (isSameModel(display, model) || seats.some((seat) => namesModel(seat, model))) return [];
    const named = `the signature names ${seats[0]?.display ?? display}, but TEAMGATE_MODEL is "${model}"`;
    return [{ what: `commit message, line ${index + 1}: ${named}`, repair: SIGN_AS_RUNNING, text }];
  });
}
