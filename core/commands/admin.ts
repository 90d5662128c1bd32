import { attempt } from "../base/attempt.js";
import { Failure, Refusal } from "../base/failure.js";
import { markerGate } from "../gates/red-marker/gate.js";
import { textsToCover } from "../gates/signatures/gate.js";
import { exemptionOf } from "../gates/signatures/rules/check.js";
import { needsOnlySigning } from "../gates/signatures/rules/fixed-by-signing.js";
import { signatureViolations } from "../gates/signatures/rules/signature-violations.js";
import { isFromUnsignedAccount } from "../gates/signatures/rules/unsigned-accounts.js";
import type { LedgerEvent } from "../ledger/events.js";
import type { CommandContext } from "./definition.js";
import { namedChange, pullOf, requireSeenHead } from "./review.js";
import type { Sign, Waive } from "./table.js";

/** Records that the speaker takes authorship of what is unsigned, up to one commit. Throws `Refusal`. */
export async function signingEvent({ sha }: Sign, commandContext: CommandContext): Promise<LedgerEvent> {
  const { context, header, whyUnidentified } = commandContext;
  const { policy } = context;
  const pr = pullOf(commandContext);
  const { head, body, state } = pr.pull;
  if (whyUnidentified) throw new Refusal(whyUnidentified);
  if (state !== "open") throw new Refusal("only an open pull request can be signed");
  if (!policy.requiresSignatures) throw new Refusal("there is no team file, so nothing needs a signature");
  if (!sha) await requireSeenHead(pr, header.at);

  const commit = sha ?? head.sha;
  if (!(await pr.comparison()).commits.some(({ hash }) => hash === commit))
    throw new Refusal(`${commit} is not a commit of this pull request; the head is ${head.sha}`);
  const upToCommit = (await context.repo.history.compare(await pr.base(), commit)).commits;
  const commits = upToCommit
    .filter((one) => exemptionOf(one, policy) === null && !isFromUnsignedAccount(one, policy))
    .filter(({ message }) => needsOnlySigning(signatureViolations(message, "commit", policy.commits)))
    .map(({ hash }) => hash);
  const isBodyUnsigned = needsOnlySigning(signatureViolations(body, "body", policy.bodies));
  if (commits.length === 0 && !isBodyUnsigned) {
    throw new Refusal(
      "nothing here is unsigned; signing does not cover forbidden text, or a signature that names no seat",
    );
  }
  return { ...header, commit, type: "pull.signed", commits, body: isBodyUnsigned };
}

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
