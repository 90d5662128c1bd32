import { readComment, type TypedCommand } from "../../commands/read-comment.js";
import { FORMAT, type Stamp } from "../../ledger/events.js";
import { threadPath } from "../../ledger/paths.js";
import { Failure } from "../../report/failure.js";
import type { Answer } from "../../report/replies.js";
import { hasAccess, type Speaker, speakerOf } from "../../team/speaker.js";
import { attempt, isPassing } from "../attempt.js";
import type { Job } from "../job.js";
import type { Ledger } from "../ledger/ledger.js";
import { repairLedger } from "../ledger/repair.js";
import { once, onceEach } from "../once.js";
import type { Comment } from "../ports/threads.js";
import { predecessorsOf } from "../pull/inherit-findings.js";
import type { PullCase } from "../pull/pull-case.js";
import type { Site } from "../site.js";
import { deliver } from "./answers.js";
import { runCommand } from "./run-command.js";

interface Typed extends TypedCommand {
  comment: Comment;
  source: string;
}

/** Runs the commands of one thread. They are read from the thread itself, so a lost webhook loses none. */
export class CommandRun {
  /** Whether this run recorded anything. */
  ranAny = false;
  private answers = new Map<Comment, Answer[]>();
  private readonly jobs: Job[] = [];

  constructor(
    private readonly site: Site,
    private readonly thread: number,
    private readonly comments: () => Promise<Comment[]>,
    private readonly subject: PullCase | null,
  ) {}

  private readonly typed = once(async (): Promise<Typed[]> => {
    // Who may do what is not known while GitHub withholds the policy.
    if (this.site.broken && isPassing(this.site.broken)) return [];
    return (await this.comments()).flatMap((comment) =>
      readComment(comment.body).map((typed) => ({ ...typed, comment, source: `comment:${comment.id}:${typed.line}` })),
    );
  });

  private readonly roleOf = onceEach((login: string) => this.site.repo.roleOf(login));

  /** Null for an account without access. */
  private readonly speakerOf = onceEach(async ({ id, account, body }: Comment): Promise<Speaker | null> => {
    const { site, subject } = this;
    const role = id === site.vouchedComment ? "write" : await this.roleOf(account.login);
    if (!hasAccess(account.login, role, site.policy.settings)) return null;
    const authors = subject?.pull.opener.login === account.login ? await attempt(subject.authors) : null;
    if (authors instanceof Failure && isPassing(authors) && !/^Owner:/im.test(body)) throw authors;
    const openedForSeat = authors instanceof Failure || (authors?.labs.size ?? 0) > 0;
    return speakerOf({ account, role, text: body, openedForSeat }, site.policy);
  });

  /** Comes first and apart, as nothing can be recorded, not even that it ran, until the ledger is whole. */
  async repairIfAsked(): Promise<void> {
    const { site, subject, thread } = this;
    for (const typed of await this.typed()) {
      const { command, comment } = typed;
      if (command.name !== "repair" || comment.edited || comment.acknowledged || !site.publishing) continue;
      const speaker = await this.speakerOf(comment);
      if (!speaker?.actor.owner) continue;
      const paths = [thread, ...(subject ? await predecessorsOf(subject) : [])].map(threadPath);
      await repairLedger(site.repo.ledger, { paths, includeNewer: false, dryRun: false }, this.stampOf(typed, speaker));
    }
  }

  /** Adds the events of every command not yet run. Gives the failure that holds a finding or a review back, if any. */
  async decide(ledger: Ledger): Promise<Failure | null> {
    this.answers = new Map();
    let holding: Failure | null = null;
    for (const typed of await this.typed()) {
      const outcome = await attempt(() => this.answerTo(typed, ledger));
      if (
        outcome instanceof Failure &&
        (isPassing(outcome) || ["review", "finding", "reopen"].includes(typed.command.name))
      )
        holding ??= outcome;
      const answer = outcome instanceof Failure ? postponed(typed, outcome) : outcome;
      if (answer) this.answers.set(typed.comment, [...(this.answers.get(typed.comment) ?? []), answer]);
    }
    return holding;
  }

  /** Jobs of every attempt count: a write whose answer was lost looks like a lost race. */
  followUp(): void {
    for (const job of this.jobs) this.site.enqueue(job);
  }

  /** After a write that failed, nothing may be acknowledged. */
  abandon(): void {
    this.answers.clear();
  }

  async answer(): Promise<void> {
    if (this.answers.size > 0) await deliver(this.site, this.thread, await this.comments(), this.answers);
  }

  private async answerTo(typed: Typed, ledger: Ledger): Promise<Answer | null> {
    const { site, subject, thread } = this;
    const { command, comment, line, source } = typed;
    if (command.name === "recheck" || command.name === "help") return this.answerToQuery(typed);
    const outcome = async (): Promise<Answer | undefined> => {
      const why = (await ledger.thread(thread)).outcomes.get(source);
      return why === undefined ? undefined : why === null ? { kind: "done" } : { kind: "refused", line, why };
    };

    const earlier = await attempt(outcome);
    if (earlier && !(earlier instanceof Failure)) return earlier;
    if (earlier && comment.acknowledged) return null;
    const speaker = await this.speakerOf(comment);
    if (!speaker) return null;
    if (comment.edited)
      return comment.acknowledged
        ? null
        : { kind: "refused", line, why: "the comment was edited, so it holds no command" };
    if (earlier) throw earlier;
    if (site.broken && command.name !== "waive" && command.name !== "repair") throw site.broken;

    const scene = { site, ledger, thread, subject, stamp: this.stampOf(typed, speaker), doubt: speaker.doubt };
    this.jobs.push(...(await runCommand(command, scene, comment.body)));
    this.ranAny = true;
    return (await outcome()) ?? null;
  }

  /** Every job judges afresh, so on a pull request a recheck has nothing more to do. */
  private async answerToQuery({ command, comment }: Typed): Promise<Answer | null> {
    if (comment.edited || (command.name === "recheck" && comment.acknowledged)) return null;
    const isOpener = comment.account.login === this.subject?.pull.opener.login;
    if (!isOpener && !(await this.speakerOf(comment))) return null;
    if (command.name === "help") return { kind: "help" };
    if (!this.subject) this.jobs.push({ kind: "resync" });
    this.ranAny = true;
    return { kind: "done" };
  }

  private stampOf({ comment, source }: Typed, { actor }: Speaker): Stamp {
    return { v: FORMAT, at: comment.createdAt, actor, commit: this.subject?.pull.head.sha ?? null, source };
  }
}

/** A passing fault gets no reply, as the job is tried again. */
function postponed({ line }: Typed, failure: Failure): Answer | null {
  return isPassing(failure)
    ? null
    : { kind: "postponed", line, why: [failure.message, failure.repair ?? []].flat().join("\n") };
}
