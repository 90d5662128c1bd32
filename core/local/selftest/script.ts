// The scenes that `teamgate selftest` and `npm run demo` both play.
import { isTagged } from "../../base/comment-tag.js";
import { Failure } from "../../base/failure.js";
import { Ledger } from "../../ledger/ledger.js";
import type { Player } from "./player.js";
import type { Scratch, ScratchPull } from "./scratch.js";

export const TEAM_FILE = `format: 1
project: selftest
seats:
  - { name: lead, role: lead, model: Claude Opus, version: "5", vendor: anthropic, leads: true }
  - { name: claude, role: implementer, model: Claude Opus, version: "5", vendor: anthropic }
  - { name: codex, role: reviewer, model: GPT, version: "6", vendor: openai }
`;
export const SETTINGS = "attribution: any\nsuites: [CI]\n";

const SEATS = { lead: "Claude Opus 5 · lead", author: "Claude Opus 5 · implementer", reviewer: "GPT 6 · reviewer" };

/** A commit message as Claude Code writes it, with nothing added for Teamgate. */
export function byClaude(subject: string): string {
  return `${subject}\n\nCo-Authored-By: Claude Opus 5 <noreply@anthropic.com>`;
}

export async function says<T extends { number: number }>(
  { repo }: Scratch,
  seat: keyof typeof SEATS,
  thread: T,
  text: string,
): Promise<T> {
  await repo.threads.comment(thread.number, `${text}\n\n**Agent:** ${SEATS[seat]}`);
  return thread;
}

export function openGreen(
  play: Player,
  title: string,
  step: string = "Another pull request is green.",
): Promise<ScratchPull> {
  return play.step(step, () => play.scratch.open(title, byClaude(title)));
}

export function openFirst(play: Player): Promise<ScratchPull> {
  play.quote(byClaude("Add paging"));
  return openGreen(play, "Add paging", "An agent opens a pull request with that commit, unmodified.");
}

export async function playSignatures(play: Player): Promise<void> {
  const { scratch } = play;
  const message = byClaude("Add search");
  const leak = (): Promise<ScratchPull> => scratch.open("Add search", `${message}\nClaude-Session: a-private-session`);
  const pull = await play.step("Its next commit leaks a conversation's id.", leak, "signatures");
  await play.isRefused(pull);
  await play.step("It repairs the message.", () => scratch.push(pull, message, { amend: true }));
  await play.merges(pull);
}

export async function playFindings(play: Player): Promise<void> {
  const { scratch } = play;
  const pull = await openGreen(play, "Add filters");
  const review = `/teamgate review ${pull.head}\n\`\`\`yaml\n- title: An empty filter drops every row\n\`\`\``;
  await play.step(
    "A seat of another lab reviews, with one blocking finding.",
    () => says(scratch, "reviewer", pull, review),
    "review",
  );
  await play.step("The author tries to close it.", () => closeAsAuthor(play, pull), "review");
  await play.isRefused(pull);
  const fix = byClaude("Keep rows when the filter is empty");
  await play.step("The author pushes a fix.", () => scratch.push(pull, fix), "review");
  await play.step("The finder closes it.", () =>
    says(scratch, "reviewer", pull, `/teamgate close F1 ${pull.head} fixed`),
  );
  await play.merges(pull);
}

/** The result was a refusal already, so only the reply shows that Teamgate has read the command. */
async function closeAsAuthor(play: Player, pull: ScratchPull): Promise<ScratchPull> {
  await says(play.scratch, "author", pull, "/teamgate close F1 works for me");
  await play.until(async () => {
    const comments = await play.scratch.repo.threads.comments(pull.number);
    const reply = comments.find(({ body }) => isTagged(body) && body.includes("teamgate:reply"));
    if (reply) play.quote(reply.body.replace(/^<!--.*\n/, ""));
    return reply ? null : `Teamgate did not refuse the author's close on #${pull.number}`;
  });
  return pull;
}

/** `whenRed` waits for anything besides the status that is to stop the merge. */
export async function playRedMarker(play: Player, whenRed?: () => Promise<void>): Promise<void> {
  const { scratch } = play;
  const waiting = await openGreen(play, "Add sorting");
  await play.step(
    `Then the suite fails on ${scratch.trunk}.`,
    () => scratch.failSuite().then(() => waiting),
    "red-marker",
  );
  await whenRed?.();
  await play.isRefused(waiting);

  const open = (): Promise<ScratchPull> => scratch.open("Repair the build", byClaude("Repair the build"));
  const fix = await play.step("The repair is opened.", open, "red-marker");
  const [marker] = await openMarkers(scratch);
  if (!marker) throw new Failure("failed", "the pull requests are stopped, but the ledger holds no marker");
  await play.step(`The lead admits it: /teamgate fix ${marker.id} <sha>`, () =>
    says(scratch, "lead", fix, `/teamgate fix ${marker.id} ${fix.head}`),
  );
  await play.merges(fix);
  await play.step(`The lead clears the marker: /teamgate clear ${marker.id} <reason>`, () =>
    says(scratch, "lead", waiting, `/teamgate clear ${marker.id} the fix is in`),
  );
  await play.merges(waiting);
}

export async function openMarkers({ repo }: Scratch): Promise<{ id: string; issue: number | null }[]> {
  return (await new Ledger(repo.ledger).markers()).open;
}
