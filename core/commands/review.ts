import { Refusal } from "../base/failure.js";
import type { PullContext } from "../context/pull-context.js";
import { type ReviewCommand, reviewEvents } from "../gates/review/rules/command-events.js";
import { redactedInput } from "../gates/review/rules/finding-input.js";
import type { Change, LedgerEvent } from "../ledger/events.js";
import type { Redact } from "../policy/redact.js";
import { isGateName } from "../verdict/verdict.js";
import type { CommandContext } from "./definition.js";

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

export async function namedChange(pr: PullContext, sha: string): Promise<Change> {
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
