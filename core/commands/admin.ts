import { attempt } from "../base/attempt.js";
import { Failure, Refusal } from "../base/failure.js";
import { markerGate } from "../gates/red-marker/gate.js";
import { changedSince } from "../gates/review/rules/command-events.js";
import { textsToCover } from "../gates/signatures/gate.js";
import { exemptionOf } from "../gates/signatures/rules/check.js";
import { needsOnlySigning } from "../gates/signatures/rules/fixed-by-signing.js";
import { signatureViolations } from "../gates/signatures/rules/signature-violations.js";
import { isFromUnsignedAccount } from "../gates/signatures/rules/unsigned-accounts.js";
import { GATES, type Gate } from "../verdict/verdict.js";
import {
  ANYONE,
  type CommandContext,
  type CommandDefinition,
  defineCommand,
  defineReadOnlyCommand,
  type Effects,
} from "./definition.js";
import type { Words } from "./parsing/words.js";
import { requireChangeAt, requireCommentAfterHead, requirePull } from "./review.js";
import { askForHash, doubtAboutHash, doubtAboutHead } from "./unnamed-head.js";

export const ADMIN_COMMANDS: readonly CommandDefinition[] = [
  defineReadOnlyCommand({
    name: "recheck",
    usage: "recheck",
    does: "Runs the checks on this pull request again.",
    who: `${ANYONE}, or whoever opened the pull request`,
    mayBlock: false,
    worksWhenBroken: true,
    // On a pull request, the job that reads this command goes on to run the gates anyway.
    respond: ({ pr }) => ({ answer: { kind: "done" }, jobs: pr ? [] : [{ kind: "resync" }] }),
  }),
  defineReadOnlyCommand({
    name: "help",
    usage: "help",
    does: "Lists the commands.",
    who: `${ANYONE}, or whoever opened the pull request`,
    mayBlock: false,
    worksWhenBroken: true,
    respond: () => ({ answer: { kind: "help" }, jobs: null }),
  }),
  defineCommand({
    name: "sign",
    usage: "sign [<sha>]",
    does: "Records you as the author of the unsigned commits up to this one, and of the body if it is unsigned.",
    who: "a seat or a person",
    mayBlock: false,
    worksWhenBroken: false,
    // Only a hash can follow, so a mistyped one is refused and never taken to mean the head.
    parse: (words) => (words.isEmpty() ? null : words.sha()),
    run: sign,
  }),
  defineCommand({
    name: "waive",
    usage: "waive <gate> [<sha>] <reason>",
    does: "Lets this change pass one gate: signatures, review or red-marker. The last can be waived only while it is undecided.",
    who: "an owner",
    mayBlock: false,
    worksWhenBroken: true,
    parse: (words) => ({ gate: readGate(words), typed: words.typedSha(), reason: words.reason() }),
    run: waive,
  }),
];

/** The repair itself is done earlier, by `repairIfAsked`, because a damaged ledger can record nothing. */
export const REPAIR_COMMAND: CommandDefinition = defineCommand({
  name: "repair",
  usage: "repair",
  does: "Moves damaged lines out of the ledger, or restores its branch if that was deleted.",
  who: "an owner",
  mayBlock: false,
  worksWhenBroken: true,
  parse: () => null,
  run: async (_, { header, whyUnidentified }) => {
    if (!header.actor.owner) throw new Refusal(whyUnidentified ?? "Only an owner can repair the ledger. Ask one to.");
    return { jobs: [{ kind: "resync" }] };
  },
});

async function sign(sha: string | null, commandContext: CommandContext): Promise<Effects> {
  const { context, header, whyUnidentified } = commandContext;
  const { policy } = context;
  const pr = requirePull(commandContext);
  const { head, body, state } = pr.pull;
  if (whyUnidentified) throw new Refusal(whyUnidentified);
  if (state !== "open") throw new Refusal("This pull request is not open, so it cannot be signed.");
  if (!policy.requiresSignatures) throw new Refusal("This repository has no team file, so nothing needs a signature.");
  if (!sha) await requireCommentAfterHead(pr, header.at);

  const commit = sha ?? head.sha;
  if (!(await pr.comparison()).commits.some(({ hash }) => hash === commit))
    throw new Refusal(
      `${commit} is not a commit of this pull request. To sign up to its head, comment:\n/teamgate sign ${head.sha}`,
    );
  const upToCommit = (await context.repo.history.compare(await pr.base(), commit)).commits;
  const commits = upToCommit
    .filter((one) => exemptionOf(one, policy) === null && !isFromUnsignedAccount(one, policy))
    .filter(({ message }) => needsOnlySigning(signatureViolations(message, "commit", policy.commits)))
    .map(({ hash }) => hash);
  const isBodyUnsigned = needsOnlySigning(signatureViolations(body, "body", policy.bodies));
  if (commits.length === 0 && !isBodyUnsigned) {
    throw new Refusal(
      "Nothing here is unsigned. If teamgate/signatures still fails, follow what it says: signing does not fix forbidden text, or a signature that names no seat.",
    );
  }
  return { events: [{ ...header, commit, type: "pull.signed", commits, body: isBodyUnsigned }] };
}

async function waive(
  { gate, typed, reason }: { gate: Gate; typed: string | null; reason: string },
  commandContext: CommandContext,
): Promise<Effects> {
  const { context, ledger, header } = commandContext;
  const pr = requirePull(commandContext);
  if (!header.actor.owner)
    throw new Refusal(commandContext.whyUnidentified ?? "Only an owner can waive a gate. Ask one to.");
  const sha = typed ?? pr.pull.head.sha;
  const doubt = typed ? doubtAboutHash(typed, pr.pull) : await doubtAboutHead(context, pr.pull, header.at);
  if (doubt) throw askForHash(doubt, `waive ${gate} ${pr.pull.head.sha} ${reason}`);
  const change = sha === pr.pull.head.sha ? await pr.change() : await requireChangeAt(pr, sha);
  if (!(await pr.changeMatcher([change]))(change, "whole")) {
    throw changedSince(pr.pull.head.sha);
  }
  if (
    gate === "red-marker" &&
    !context.policyError &&
    !((await attempt(() => markerGate(pr, ledger))) instanceof Failure)
  ) {
    throw new Refusal(
      "red-marker can be waived only while it is undecided. To get past a marker, use /teamgate fix or /teamgate clear.",
    );
  }
  // The waiver covers the current messages and body, so naming an earlier head would waive text the owner never saw.
  if (gate === "signatures" && sha !== pr.pull.head.sha) throw changedSince(pr.pull.head.sha);
  const covers = gate === "signatures" ? await textsToCover(pr) : [];
  return { events: [{ ...header, type: "waiver.granted", gate, reason: context.redact(reason), change, covers }] };
}

function readGate(words: Words): Gate {
  const typed = words
    .maybe(/./)
    ?.toLowerCase()
    .replace(/^teamgate\//, "");
  const gate = GATES.find((known) => known === typed);
  if (!gate) throw new Refusal(`The command needs a gate: ${GATES.join(", ")}.`);
  return gate;
}
