import { attempt } from "../base/attempt.js";
import { Failure, Refusal } from "../base/failure.js";
import type { PullContext } from "../context/pull-context.js";
import { markerGate } from "../gates/red-marker/gate.js";
import { type ReviewCommand, reviewEvents } from "../gates/review/rules/command-events.js";
import { redactedInput } from "../gates/review/rules/finding-input.js";
import { textsToCover } from "../gates/signatures/gate.js";
import type { Change, LedgerEvent } from "../ledger/events.js";
import type { Redact } from "../policy/redact.js";
import { isGateName } from "../verdict/verdict.js";
import type { CommandContext } from "./command-context.js";
import type { Waive } from "./table.js";

/** Throws `Refusal`. */
export async function waiverEvent({ gate, sha, reason }: Waive, commandContext: CommandContext): Promise<LedgerEvent> {
  const { context, ledger, header } = commandContext;
  const pr = pullOf(commandContext);
  if (!header.actor.owner) throw new Refusal(commandContext.whyUnidentified ?? "only an owner can waive a gate");
  const change = sha === pr.pull.head.sha ? await pr.change() : await namedChange(pr, sha);
  if (!(await pr.changeMatcher([change]))(change, "whole")) {
    throw new Refusal(`that commit is not the current change; the head is ${pr.pull.head.sha}`);
  }
  if (
    gate === "red-marker" &&
    !context.policyError &&
    !((await attempt(() => markerGate(pr, ledger))) instanceof Failure)
  ) {
    throw new Refusal("red-marker can be waived only while it is undecided; admit a fix, or clear the marker");
  }
  // The texts are today's, so an earlier head's waiver would cover messages that its owner never saw.
  if (gate === "signatures" && sha !== pr.pull.head.sha) throw new Refusal(`the head has moved to ${pr.pull.head.sha}`);
  const covers = gate === "signatures" ? await textsToCover(pr) : [];
  return { ...header, type: "waiver.granted", gate, reason: context.redact(reason), change, covers };
}

/** Throws `Refusal`. */
export async function reviewCommandEvents(
  command: ReviewCommand,
  commandContext: CommandContext,
): Promise<LedgerEvent[]> {
  const { context, ledger, header, whyUnidentified } = commandContext;
  const pr = pullOf(commandContext);
  if (whyUnidentified) throw new Refusal(whyUnidentified);
  const sha = "sha" in command ? command.sha : null;
  if (command.name === "close" && !sha) await requireSeenHead(pr, header.at);

  const change = await pr.changeAt(pr.pull.head.sha);
  const named = sha && sha !== change.head ? await namedChange(pr, sha) : change;
  const record = await ledger.thread(pr.pull.number);
  const facts = await pr.facts(record, named);
  return reviewEvents(redacted(command, context.redact), header, { ...facts, record, change, named });
}

export function pullOf({ pr }: CommandContext): PullContext {
  if (!pr) throw new Refusal("this command works only on a pull request");
  return pr;
}

async function namedChange(pr: PullContext, sha: string): Promise<Change> {
  const change = await pr.changeIfAny(sha);
  if (!change) throw new Refusal(`there is no commit ${sha} to compare with the base; the head is ${pr.pull.head.sha}`);
  return change;
}

/** A comment names no head, so one written before the head was first judged may be about the one before. */
export async function requireSeenHead({ context, pull }: PullContext, commentedAt: string): Promise<void> {
  const results = (await context.repo.results.statuses(pull.head.sha)).filter(({ name }) => isGateName(name));
  if (results.some(({ at }) => Date.parse(at) < Date.parse(commentedAt))) return;
  throw new Refusal(
    `this comment is not later than the first result on the current head; name the head, which is ${pull.head.sha}`,
  );
}

function redacted(command: ReviewCommand, redact: Redact): ReviewCommand {
  if (command.name === "review")
    return { ...command, inputs: command.inputs.map((claim) => redactedInput(claim, redact)) };
  if (command.name === "finding") return { ...command, claim: redactedInput(command.claim, redact) };
  return { ...command, reason: redact(command.reason) };
}
