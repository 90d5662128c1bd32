import { digestOf } from "../../base/digest.js";
import { uniqueBy } from "../../base/lists.js";
import { oneLine } from "../../base/text.js";
import { MAX_CHARACTERS } from "../../commands/review-comment.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { ReviewContext } from "../../gates/review/rules/command-events.js";
import { MAX_PER_REVIEW, redactedInput } from "../../gates/review/rules/finding-input.js";
import { blocks, type Finding, findingsOf } from "../../gates/review/rules/findings.js";
import { inspectPull } from "../../jobs/pull/inspect-pull.js";
import type { Actor, Change, FindingInput } from "../../ledger/events.js";
import { identityOf, isSameActor, nameOf } from "../../policy/actor.js";
import { commenterOf } from "../../policy/commenter.js";
import { seatNamed } from "../../policy/team.js";
import { renderSignature } from "../../policy/template.js";
import { submitReview } from "../../queries/submit-review.js";
import type { PullPlan } from "./github-steps.js";
import { cannotClose } from "./rules/close-advice.js";
import { isDefaultLine } from "./rules/review-rules.js";

/** Posts a comment as a seat, at most once. `post` gets a hidden tag that detects repeats, and the signature. */
type PostAsSeat = (
  actor: Actor,
  what: unknown,
  post: (mark: string, signature: string) => Promise<unknown>,
) => Promise<void>;

/**
 * Copies the round's reviews and findings to the pull request, as comments from each seat.
 * Returns instructions for the reviewers that this token cannot post as.
 */
export async function copyReview(
  context: RepoContext,
  number: number,
  plan: PullPlan,
  reviewContext: ReviewContext,
): Promise<string[]> {
  const owed = new Set<string>();
  const postAs = await commenterOn(context, number, plan.commit, owed);
  // Skip deferred findings. The pull request has had fewer review rounds, so they would block there again.
  const findings = findingsOf(reviewContext.record, reviewContext).findings.filter(
    ({ deferred }) => !deferred && plan.commit === plan.whole,
  );
  // Each reviewer's last review of this change, or else its last review.
  const { reviews } = reviewContext.record;
  const current = reviews.filter(({ change }) => reviewContext.isCurrent(change, "reviewed"));
  for (const { actor, change } of uniqueBy([...reviews, ...current], (review) => identityOf(review.actor))) {
    const inputs = findings
      .filter(({ finder }) => isSameActor(finder, actor))
      .map((finding) => findingInputOf(finding, context));
    const named = await commitToName(context, change, plan, reviewContext, inputs.length > 0);
    if (!named) continue;
    const submission = { pull: number, sha: named.sha, seat: actor.seats[0] ?? "", vouched: false };
    for (const some of chunksOf(inputs)) {
      await postAs(actor, [named.sha, some], (mark) =>
        submitReview(context, {
          ...submission,
          findings: { inputs: some, problems: [] },
          note: `${named.note}\n${mark}`,
        }),
      );
    }
  }
  if (findings.some(({ closure, acceptance }) => closure ?? acceptance))
    await copyDecisions(context, number, plan.commit, findings, postAs);
  return [...owed];
}

/**
 * Picks the commit that a copied review names: the reviewed one, if the gate can verify that it is current.
 * Otherwise (a round split into several pull requests, or the default review line) the head, with a note.
 */
async function commitToName(
  context: RepoContext,
  change: Change,
  { commit, whole }: PullPlan,
  reviewContext: ReviewContext,
  hasFindings: boolean,
): Promise<{ sha: string; note: string } | null> {
  const read = `Copied from the local round, in which this seat reviewed ${change.head}.`;
  const isInPull = (): Promise<boolean> => context.repo.history.contains(commit, change.head);
  if (!reviewContext.isCurrent(change, "reviewed"))
    return hasFindings && (await isInPull()) ? { sha: change.head, note: read } : null;
  if (commit !== whole) return { sha: commit, note: `${read} This pull request is one part of that work.` };
  // The gate uses the default branch's review line, so one that is set only on this machine does not count.
  const isOwnLine =
    context.policy.settings.policies["review-line"].after !== undefined || !isDefaultLine(reviewContext.policies);
  if (change.head === commit || (isOwnLine && (await isInPull()))) return { sha: change.head, note: read };
  return {
    sha: commit,
    note: `${read} Since then, only files that need no review before merging have changed.`,
  };
}

/** The pull request gives findings new ids, so match them by content. */
async function copyDecisions(
  context: RepoContext,
  number: number,
  head: string,
  local: readonly Finding[],
  postAs: PostAsSeat,
): Promise<void> {
  const pull = await context.repo.pulls.get(number);
  const { review, fault } = pull ? await inspectPull(context, pull, ["review"]) : { review: null, fault: null };
  if (!review) throw fault ?? cannotClose(`the findings of #${number} cannot be read`, `run teamgate status ${number}`);
  const keyOf = (finding: Finding): string => digestOf([identityOf(finding.finder), findingInputOf(finding, context)]);
  const settled = new Map(local.map((finding) => [keyOf(finding), finding.closure ?? finding.acceptance]));
  for (const finding of review.findings) {
    const act = settled.get(keyOf(finding));
    if (!act || finding.closure || finding.acceptance || (act.actor.as !== "seat" && !blocks(finding))) continue;
    const command = act.type === "finding.closed" ? `close ${finding.id} ${head}` : `accept ${finding.id}`;
    // Format the reason as code, so that it cannot mention anyone or add links.
    const reason = `\`${context.redact(oneLine(act.reason)).replaceAll("`", "'")}\``;
    const text = `/teamgate ${command} ${reason}\n\nCopied from the local round.`;
    await postAs(act.actor, [command, act.source], (mark, signature) =>
      context.repo.threads.comment(number, `${text}\n${mark}\n\n${signature}`),
    );
  }
}

async function commenterOn(context: RepoContext, number: number, head: string, owed: Set<string>): Promise<PostAsSeat> {
  const { repo, policy } = context;
  const [comments, login] = await Promise.all([repo.threads.comments(number), repo.self()]);
  const [account, role] = [{ login, isBot: false }, await repo.roleOf(login)];
  return async (actor, what, post) => {
    const mark = `<!-- teamgate:carried ${digestOf([head, identityOf(actor), what])} -->`;
    if (comments.some(({ body, edited }) => !edited && body.includes(mark))) return;
    const seat = seatNamed(policy.team, actor.seats[0] ?? "");
    const signature = seat ? renderSignature(policy.bodies.template, seat) : "";
    const commenter = commenterOf({ account, role, text: signature, openedByAgent: true }, policy);
    if (seat && isSameActor(commenter.actor, actor)) return void (await post(mark, signature));
    const bound = policy.settings.logins.get(actor.seats[0] ?? "");
    owed.add(
      bound
        ? `the review by ${seat?.name} can only be posted from the account ${bound}: run teamgate round close with that account's token`
        : `${login} cannot post as ${nameOf(actor)}: ask them to repeat on #${number} the review or decision they gave in the round`,
    );
  };
}

function findingInputOf(
  { severity, title, body, path, line, direction, baseline }: FindingInput,
  { redact }: RepoContext,
): FindingInput {
  return redactedInput({ severity, title, body, path, line, direction, baseline }, redact);
}

/** Splits findings into groups that each fit in a comment. No findings gives one empty group. */
function chunksOf(inputs: readonly FindingInput[]): FindingInput[][] {
  const chunks: FindingInput[][] = [];
  let [chunk, size]: [FindingInput[], number] = [[], 0];
  for (const input of inputs) {
    const length = JSON.stringify(input).length + 2;
    if (chunk.length === MAX_PER_REVIEW || (chunk.length > 0 && size + length > MAX_CHARACTERS)) {
      chunks.push(chunk);
      [chunk, size] = [[], 0];
    }
    chunk.push(input);
    size += length;
  }
  return [...chunks, chunk];
}
