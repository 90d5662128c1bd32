import { Refusal } from "../base/failure.js";
import type { RepoContext } from "../context/repo-context.js";
import { type ReviewCommand, reviewEvents } from "../gates/review/rules/command-events.js";
import { redactedInput } from "../gates/review/rules/finding-input.js";
import { hasProse, proseRefusal, rejectionIn } from "../gates/review/rules/review-prose.js";
import type { FindingInput, LedgerEvent } from "../ledger/events.js";
import { strictRedactor } from "../policy/redact.js";
import { type CommandContext, type CommandDefinition, defineCommand, type Effects, requirePull } from "./definition.js";
import { requireChangeAt, requireCommentAfterHead } from "./named-commit.js";
import type { CommandLine } from "./parsing/command-lines.js";
import { type ParsedComment, proseOfReview, readFindingLine, readReviewFences } from "./parsing/findings.js";
import type { Words } from "./parsing/words.js";

const CLOSERS = "an owner, whoever raised the finding, or a seat from a lab that wrote none of the change";

export const CLOSE_COMMAND: CommandDefinition = defineCommand({
  name: "close",
  usage: "close <F1…|all> [<sha>] <reason>",
  does: "Closes findings. A later push that changes the diff opens them again, unless the settings say closures: lasting.",
  who: CLOSERS,
  mayBlock: false,
  worksWhenBroken: false,
  parse: (words): ReviewCommand => ({
    name: "close",
    findings: words.maybe(/^all$/i) ? "all" : words.findings(),
    sha: words.optionalSha(),
    reason: words.reason(),
  }),
  run: runReviewCommand,
});

export const REVIEW_COMMANDS: readonly CommandDefinition[] = [
  defineCommand({
    name: "review",
    usage: "review <sha>",
    does: "Records your review of that commit. List any findings below the command, in a fenced YAML or JSON block.",
    who: "a seat or a person",
    mayBlock: true,
    worksWhenBroken: false,
    parse: readReview,
    run: async (review, commandContext) => {
      const { policy } = commandContext.context;
      if (policy.settings.policies["review-clean"] === "explicit" && hasProse(review.prose ?? "", policy))
        throw new Refusal(
          proseRefusal(
            "This repository (review-clean: explicit) does not read text as approval. This review has text",
            review.sha,
          ),
        );
      return runReviewCommand(review, commandContext);
    },
  }),
  defineCommand({
    name: "finding",
    usage: "finding [blocking|advisory] [tags] <title>",
    does: "Records one finding.",
    who: "a seat or a person",
    mayBlock: true,
    worksWhenBroken: false,
    parse: (words) => ({ name: "finding", claim: readFindingLine(words) }),
    run: runFinding,
  }),
  CLOSE_COMMAND,
  defineCommand({
    name: "reopen",
    usage: "reopen <F1…> <reason>",
    does: "Opens closed findings again.",
    who: CLOSERS,
    mayBlock: true,
    worksWhenBroken: false,
    parse: (words): ReviewCommand => ({ name: "reopen", findings: words.findings(), reason: words.reason() }),
    run: runReviewCommand,
  }),
  defineCommand({
    name: "accept",
    usage: "accept <F1…> <reason>",
    does: "Lets the pull request merge with these findings open, also after later pushes.",
    who: "an owner, or a seat that is listed under accept-with-finding and is not an author",
    mayBlock: false,
    worksWhenBroken: false,
    parse: (words): ReviewCommand => ({ name: "accept", findings: words.findings(), reason: words.reason() }),
    run: runReviewCommand,
  }),
  defineCommand({
    name: "decline",
    usage: "decline <F1…> <reason>",
    does: "Says that you will not fix these findings. They stay open, and an owner decides.",
    who: "an author, or whoever opened the pull request without having write access",
    mayBlock: false,
    worksWhenBroken: false,
    parse: (words): ReviewCommand => ({ name: "decline", findings: words.findings(), reason: words.reason() }),
    run: runReviewCommand,
  }),
];

/** `prose` is the text of a review that has no list. */
type WrittenReview = Extract<ReviewCommand, { name: "review" }> & { prose?: string };

function readReview(words: Words, line: CommandLine, comment: ParsedComment): WrittenReview {
  const review: WrittenReview = { name: "review", sha: words.sha(), inputs: readReviewFences(line.fences, comment) };
  const rest = words.unread();
  const rejection = rejectionIn(proseOfReview(rest, line, comment, "below") ?? "");
  if (rejection) throw new Refusal(proseRefusal(`This review says "${rejection}"`, review.sha));
  const prose = proseOfReview(rest, line, comment, "anywhere");
  return prose?.trim() ? { ...review, prose } : review;
}

/** A finding in an inline comment is at that comment's place. One in any part of a review links to it. */
async function runFinding({ claim }: { claim: FindingInput }, commandContext: CommandContext): Promise<Effects> {
  if (!commandContext.inReview) return runReviewCommand({ name: "finding", claim }, commandContext);
  const { url, path, line } = commandContext.inReview;
  const { events = [] } = await runReviewCommand({ name: "finding", claim: { ...claim, path, line } }, commandContext);
  return { events: events.map((event) => (event.type === "finding.raised" ? { ...event, url } : event)) };
}

async function runReviewCommand(command: ReviewCommand, commandContext: CommandContext): Promise<Effects> {
  const { context, ledger, header, whyUnidentified } = commandContext;
  const pr = requirePull(commandContext);
  if (whyUnidentified) throw new Refusal(whyUnidentified);
  const sha = "sha" in command ? command.sha : null;
  if (command.name === "close" && !sha) await requireCommentAfterHead(pr, header.at);

  const change = await pr.changeAt(pr.pull.head.sha);
  const named = sha && sha !== change.head ? await requireChangeAt(pr, sha) : change;
  const record = await ledger.thread(pr.pull.number);
  const facts = await pr.facts(record, named);
  // Findings are compared as they were written, and redacted afterwards.
  const events = reviewEvents(command, header, { ...facts, record, change, named, place: "on this pull request" });
  return { events: events.map((event) => redacted(event, context)) };
}

/** If a pattern runs out of time on a finding, this throws, and the command waits until the pattern is corrected. */
function redacted(event: LedgerEvent, { policy, redact }: RepoContext): LedgerEvent {
  if (event.type === "finding.raised")
    return { ...event, claim: redactedInput(event.claim, strictRedactor(policy.patterns)) };
  return "reason" in event ? { ...event, reason: redact(event.reason) } : event;
}
