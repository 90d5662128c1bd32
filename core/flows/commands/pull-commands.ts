import type { ReviewCommand, Waive } from "../../commands/table.js";
import { Refusal } from "../../commands/words.js";
import type { Change, LedgerEvent } from "../../ledger/events.js";
import { Failure } from "../../report/failure.js";
import { isGateName } from "../../report/verdict.js";
import { reviewEvents } from "../../review/acts.js";
import { redactedClaim } from "../../review/claims.js";
import type { Redact } from "../../signatures/redact.js";
import { attempt } from "../attempt.js";
import { markerGate } from "../pull/marker-gate.js";
import type { PullCase } from "../pull/pull-case.js";
import { textsToCover } from "../pull/signatures-gate.js";
import type { CommandScene } from "./scene.js";

/** Throws `Refusal`. */
export async function waiverEvent({ gate, sha, reason }: Waive, scene: CommandScene): Promise<LedgerEvent> {
  const { site, ledger, stamp } = scene;
  const subject = pullOf(scene);
  if (!stamp.actor.owner) throw new Refusal(scene.doubt ?? "only an owner can waive a gate");
  const change = sha === subject.pull.head.sha ? await subject.change() : await namedChange(subject, sha);
  if (!(await subject.currency([change]))(change, "whole")) {
    throw new Refusal(`that commit is not the current change; the head is ${subject.pull.head.sha}`);
  }
  if (
    gate === "red-marker" &&
    !site.broken &&
    !((await attempt(() => markerGate(subject, ledger))) instanceof Failure)
  ) {
    throw new Refusal("red-marker can be waived only while it is undecided; admit a fix, or clear the marker");
  }
  // The texts are today's, so an earlier head's waiver would cover messages that its owner never saw.
  if (gate === "signatures" && sha !== subject.pull.head.sha)
    throw new Refusal(`the head has moved to ${subject.pull.head.sha}`);
  const covers = gate === "signatures" ? await textsToCover(subject) : [];
  return { ...stamp, type: "waiver.granted", gate, reason: site.redact(reason), change, covers };
}

/** Throws `Refusal`. */
export async function reviewCommandEvents(command: ReviewCommand, scene: CommandScene): Promise<LedgerEvent[]> {
  const { site, ledger, stamp, doubt } = scene;
  const subject = pullOf(scene);
  if (doubt) throw new Refusal(doubt);
  const sha = "sha" in command ? command.sha : null;
  if (command.name === "close" && !sha) await requireSeenHead(subject, stamp.at);

  const change = await subject.changeAt(subject.pull.head.sha);
  const named = sha && sha !== change.head ? await namedChange(subject, sha) : change;
  const record = await ledger.thread(subject.pull.number);
  const standing = await subject.standing(record, named);
  return reviewEvents(redacted(command, site.redact), stamp, { ...standing, record, change, named });
}

export function pullOf({ subject }: CommandScene): PullCase {
  if (!subject) throw new Refusal("this command works only on a pull request");
  return subject;
}

async function namedChange(subject: PullCase, sha: string): Promise<Change> {
  const change = await subject.changeIfAny(sha);
  if (!change)
    throw new Refusal(`there is no commit ${sha} to compare with the base; the head is ${subject.pull.head.sha}`);
  return change;
}

/** A comment names no head, so one written before the head was first judged may be about the one before. */
export async function requireSeenHead({ site, pull }: PullCase, commentedAt: string): Promise<void> {
  const results = (await site.repo.results.statuses(pull.head.sha)).filter(({ name }) => isGateName(name));
  if (results.some(({ at }) => Date.parse(at) < Date.parse(commentedAt))) return;
  throw new Refusal(
    `this comment is not later than the first result on the current head; name the head, which is ${pull.head.sha}`,
  );
}

function redacted(command: ReviewCommand, redact: Redact): ReviewCommand {
  if (command.name === "review")
    return { ...command, claims: command.claims.map((claim) => redactedClaim(claim, redact)) };
  if (command.name === "finding") return { ...command, claim: redactedClaim(command.claim, redact) };
  return { ...command, reason: redact(command.reason) };
}
