import { attempt, Failure, Refusal } from "../base/failure.js";
import { markerGate } from "../gates/red-marker/gate.js";
import { changedSince } from "../gates/review/rules/command-events.js";
import { isFromUnsignedAccount } from "../gates/signatures/check-hosted-commits.js";
import { textsToCover } from "../gates/signatures/gate.js";
import { exemptionOf } from "../gates/signatures/rules/check.js";
import { needsOnlySigning, signatureViolations } from "../gates/signatures/rules/signature-violations.js";
import { defineCommand, defineReadOnlyCommand, type Effects, requirePull } from "./definition.js";
import {
  askForHash,
  doubtAboutHash,
  doubtAboutHead,
  requireChangeAt,
  requireCommentAfterHead,
} from "./named-commit.js";

const RECHECK = defineReadOnlyCommand({
  name: "recheck",
  usage: "recheck",
  does: "Runs the checks on this pull request again.",
  // On a pull request, the job that reads this command goes on to run the gates anyway.
  respond: ({ pr }) => ({ answer: { kind: "done" }, jobs: pr ? [] : [{ kind: "resync" }] }),
});

const HELP = defineReadOnlyCommand({
  name: "help",
  usage: "help",
  does: "Lists the commands.",
  respond: () => ({ answer: { kind: "help" }, jobs: null }),
});

const SIGN = defineCommand({
  name: "sign",
  usage: "sign [<sha>]",
  does: "Records you as the author of the unsigned commits up to this one, and of the body if it is unsigned.",
  who: "a seat or a person",
  mayBlock: false,
  worksWhenBroken: false,
  // Only a hash can follow, so a mistyped one is refused and never taken to mean the head.
  parse: (words) => (words.unread() === "" ? null : words.sha()),
  async run(sha, commandContext): Promise<Effects> {
    const { context, header, whyUnidentified } = commandContext;
    const { policy } = context;
    const pr = requirePull(commandContext);
    const { head, body, state } = pr.pull;
    if (whyUnidentified) throw new Refusal(whyUnidentified);
    if (state !== "open") throw new Refusal("This pull request is not open, so it cannot be signed.");
    if (!policy.requiresSignatures)
      throw new Refusal("This repository has no team file, so nothing needs a signature.");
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
  },
});

const WAIVE = defineCommand({
  name: "waive",
  usage: "waive <gate> [<sha>] <reason>",
  does: "Lets this change pass one gate: signatures, review or red-marker. The last can be waived only while it is undecided.",
  who: "an owner",
  mayBlock: false,
  worksWhenBroken: true,
  parse: (words) => ({ gate: words.gate(), typed: words.typedSha(), reason: words.reason() }),
  async run({ gate, typed, reason }, commandContext): Promise<Effects> {
    const { context, ledger, header, whyUnidentified } = commandContext;
    const pr = requirePull(commandContext);
    const head = pr.pull.head.sha;
    if (!header.actor.owner) throw new Refusal(whyUnidentified ?? "Only an owner can waive a gate. Ask one to.");
    const doubt = typed ? doubtAboutHash(typed, pr.pull) : await doubtAboutHead(context, pr.pull, header.at);
    if (doubt) throw askForHash(doubt, `waive ${gate} ${head} ${context.redact(reason)}`);

    const sha = typed ?? head;
    const change = sha === head ? await pr.change() : await requireChangeAt(pr, sha);
    const isCurrent = await pr.changeMatcher([change]);
    // A signatures waiver covers the current messages and body, which an owner who names an earlier head never saw.
    if (!isCurrent(change, "whole") || (gate === "signatures" && sha !== head)) throw changedSince(head);
    if (gate === "red-marker") {
      const verdict = context.policyError ?? (await attempt(() => markerGate(pr, ledger)));
      if (!(verdict instanceof Failure))
        throw new Refusal(
          "red-marker can be waived only while it is undecided. To get past a marker, use /teamgate fix or /teamgate clear.",
        );
    }
    const covers = gate === "signatures" ? await textsToCover(pr) : [];
    return { events: [{ ...header, type: "waiver.granted", gate, reason: context.redact(reason), change, covers }] };
  },
});

/** The repair itself is done earlier, by `repairIfAsked`, because a damaged ledger can record nothing. */
const REPAIR = defineCommand({
  name: "repair",
  usage: "repair",
  does: "Moves damaged lines out of the ledger, or restores its branch if that was deleted.",
  who: "an owner",
  mayBlock: false,
  worksWhenBroken: true,
  parse: () => null,
  async run(_, { header, whyUnidentified }): Promise<Effects> {
    if (!header.actor.owner) throw new Refusal(whyUnidentified ?? "Only an owner can repair the ledger. Ask one to.");
    return { jobs: [{ kind: "resync" }] };
  },
});

export const ADMIN_COMMANDS = [RECHECK, HELP, SIGN, WAIVE, REPAIR];
