import { digestOf } from "../../base/digest.js";
import { uniqueBy } from "../../base/lists.js";
import { oneLine } from "../../base/text.js";
import { MAX_CHARACTERS } from "../../commands/review-comment.js";
import type { RepoContext } from "../../context/repo-context.js";
import { MAX_PER_REVIEW, redactedInput } from "../../gates/review/rules/finding-input.js";
import { blocks, type Finding } from "../../gates/review/rules/findings.js";
import { inspectPull } from "../../jobs/pull/inspect-pull.js";
import type { Actor, Change, FindingInput } from "../../ledger/events.js";
import { identityOf, isSameActor, nameOf } from "../../policy/actor.js";
import { commenterOf } from "../../policy/commenter.js";
import { seatNamed } from "../../policy/team.js";
import { renderSignature } from "../../policy/template.js";
import { submitReview } from "../../queries/submit-review.js";
import type { PullPlan } from "./github-steps.js";
import { cannotClose } from "./rules/close-advice.js";
import { isDefaultLine, type RoundReview } from "./rules/review-rules.js";

/** Posts comments on a pull request in the name of seats, each at most once. */
interface Poster {
  /** `what` identifies the comment. `post` gets a hidden tag that detects repeats, and the seat's signature. */
  postAs(actor: Actor, what: unknown, post: (tag: string, signature: string) => Promise<unknown>): Promise<void>;
  /** What to do about each actor that this token cannot post as. */
  owed: Set<string>;
}

type Target = PullPlan & { context: RepoContext; pull: number };

/** Copies the round's reviews and findings to the pull request. Returns what to do about those it could not copy. */
export async function copyReview(target: Target, review: RoundReview): Promise<string[]> {
  const { context, pull, commit, whole } = target;
  const { postAs, owed } = await posterOn(target);
  // Skip deferred findings. The pull request has had fewer review rounds, so they would block there again.
  const findings = commit === whole ? review.findings.filter(({ deferred }) => !deferred) : [];
  // Each reviewer's last review of this change, or else its last review.
  const { reviews } = review.record;
  const current = reviews.filter(({ change }) => review.isCurrent(change, "reviewed"));
  for (const { actor, change } of uniqueBy([...reviews, ...current], (one) => identityOf(one.actor))) {
    const found = findings.filter(({ finder }) => isSameActor(finder, actor));
    const named = await commitToName(target, review, change, found.length > 0);
    if (!named) continue;
    for (const inputs of chunksOf(found.map((finding) => findingInputOf(finding, context)))) {
      const submission = { pull, sha: named.sha, seat: actor.seats[0] ?? "", findings: { inputs, problems: [] } };
      await postAs(actor, [named.sha, inputs], (tag) =>
        submitReview(context, { ...submission, vouched: false, note: `${named.note}\n${tag}` }),
      );
    }
  }
  if (findings.some(({ closure, acceptance }) => closure ?? acceptance)) await copyDecisions(target, findings, postAs);
  return [...owed];
}

/**
 * Picks the commit that a copied review names: the reviewed one, if the gate can verify that it is current.
 * Otherwise (a round split into several pull requests, or the default review line) the head, with a note.
 */
async function commitToName(
  { context, commit, whole }: Target,
  review: RoundReview,
  change: Change,
  hasFindings: boolean,
): Promise<{ sha: string; note: string } | null> {
  const read = `Copied from the local round, in which this seat reviewed ${change.head}.`;
  const asReviewed = { sha: change.head, note: read };
  const isInPull = (): Promise<boolean> => context.repo.history.contains(commit, change.head);
  if (!review.isCurrent(change, "reviewed")) return hasFindings && (await isInPull()) ? asReviewed : null;
  if (commit !== whole) return { sha: commit, note: `${read} This pull request is one part of that work.` };
  // The gate uses the default branch's review line, so one that is set only on this machine does not count.
  const isOwnLine =
    context.policy.settings.policies["review-line"].after !== undefined || !isDefaultLine(review.policies);
  if (change.head === commit || (isOwnLine && (await isInPull()))) return asReviewed;
  return { sha: commit, note: `${read} The change is still the same, apart from files that need no review first.` };
}

/** The pull request gives findings new ids, so match them by content. */
async function copyDecisions(target: Target, local: readonly Finding[], postAs: Poster["postAs"]): Promise<void> {
  const { context, pull: number, commit } = target;
  const pull = await context.repo.pulls.get(number);
  const { review, fault } = pull ? await inspectPull(context, pull, ["review"]) : { review: null, fault: null };
  if (!review) throw fault ?? cannotClose(`the findings of #${number} cannot be read`, `run teamgate status ${number}`);
  const keyOf = (finding: Finding): string => digestOf([identityOf(finding.finder), findingInputOf(finding, context)]);
  const settled = new Map(local.map((finding) => [keyOf(finding), finding.closure ?? finding.acceptance]));
  for (const finding of review.findings) {
    const act = settled.get(keyOf(finding));
    if (!act || finding.closure || finding.acceptance || (act.actor.as !== "seat" && !blocks(finding))) continue;
    const command = act.type === "finding.closed" ? `close ${finding.id} ${commit}` : `accept ${finding.id}`;
    // Format the reason as code, so that it cannot mention anyone or add links.
    const reason = `\`${context.redact(oneLine(act.reason)).replaceAll("`", "'")}\``;
    const text = `/teamgate ${command} ${reason}\n\nCopied from the local round.`;
    await postAs(act.actor, [command, act.source], (tag, signature) =>
      context.repo.threads.comment(number, `${text}\n${tag}\n\n${signature}`),
    );
  }
}

async function posterOn({ context: { repo, policy }, pull, commit }: Target): Promise<Poster> {
  const [comments, login] = await Promise.all([repo.threads.comments(pull), repo.self()]);
  const [account, role] = [{ login, isBot: false }, await repo.roleOf(login)];
  const owed = new Set<string>();
  const postAs: Poster["postAs"] = async (actor, what, post) => {
    const tag = `<!-- teamgate:carried ${digestOf([commit, identityOf(actor), what])} -->`;
    if (comments.some(({ body, edited }) => !edited && body.includes(tag))) return;
    const [name = ""] = actor.seats;
    const [seat, bound] = [seatNamed(policy.team, name), policy.settings.logins.get(name)];
    const signature = seat ? renderSignature(policy.bodies.template, seat) : "";
    const commenter = commenterOf({ account, role, text: signature, openedByAgent: true }, policy);
    if (seat && isSameActor(commenter.actor, actor)) await post(tag, signature);
    else if (bound)
      owed.add(`the review by ${name} can only be posted from the account ${bound}: close with its token`);
    else owed.add(`${login} cannot post as ${nameOf(actor)}: ask them to repeat their review or decision on #${pull}`);
  };
  return { postAs, owed };
}

function findingInputOf(finding: FindingInput, { redact }: RepoContext): FindingInput {
  const { severity, title, body, path, line, direction, baseline } = finding;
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
