import { Failure, messageOf } from "../../base/failure.js";
import { shellWord } from "../../base/strings.js";
import { stopIfAborted } from "../checks/local-context.js";
import { lastRound, transact } from "./record.js";
import type { RoundHost } from "./round-host.js";
import type { NewEvent, StepEnded } from "./rules/record.js";
import type { Round } from "./rules/round.js";

export type Step = StepEnded["step"];
export type Passed = string | { detail: string; pull: number };

export class StepFailure extends Failure {
  constructor(
    readonly step: Step,
    cause: unknown,
  ) {
    super("failed", messageOf(cause), cause instanceof Failure ? cause.repair : null);
  }
}

/** One run of `round close`. It records each step's result, so that a later run can resume. */
export class CloseRun {
  constructor(
    readonly host: RoundHost,
    public round: Round,
  ) {}

  passed(step: Step, commit: string): StepEnded | null {
    const last = this.round.steps.findLast((ended) => ended.step === step && ended.commit === commit);
    return last?.ok ? last : null;
  }

  /** Saves an event, and brings `round` up to date. */
  async record(event: NewEvent): Promise<void> {
    this.round = await transact(this.host, (journal) => {
      journal.add(event);
      return lastRound(journal);
    });
  }

  /** Runs a step unless it has already passed for this commit. */
  async once(step: Step, commit: string, work: () => Promise<Passed>): Promise<void> {
    if (!this.passed(step, commit)) await this.always(step, commit, work);
  }

  /** Runs a step even if it passed before, because its result can change. A repeated pass is not recorded. */
  async always(step: Step, commit: string, work: () => Promise<Passed>): Promise<void> {
    const { host } = this;
    const began = Date.now();
    stopIfAborted(host.signal);
    const result = await work().catch((error: unknown) => new StepFailure(step, error));
    const ok = !(result instanceof StepFailure);
    if (!ok) stopIfAborted(host.signal);
    if (ok && this.passed(step, commit)) return;

    const outcome = result instanceof StepFailure ? result.message : result;
    const { detail, pull = null } = typeof outcome === "string" ? { detail: outcome } : outcome;
    await this.record({ type: "step.ended", step, commit, ok, ms: Date.now() - began, detail, pull });
    if (result instanceof StepFailure) throw result;
    host.say(`${step}: ${detail}`);
  }
}

export const CLOSE_AGAIN = "run teamgate round close again";
export const HOW_TO_ABANDON = "to give the round up, run teamgate round close --abandon <reason>";
export const HOW_TO_REVISE =
  "to change the code, run teamgate round reopen, have a builder commit the fix, run teamgate round integrate, get a new review, and close again";

/** A pull request that the close will open. */
export interface PullPlan {
  branch: string;
  base: string;
  commit: string;
  /** The head of the whole round, which is the commit that was reviewed. */
  whole: string;
}

export function howToMergeIn(branch: string): string {
  const merge = `git fetch && git merge ${shellWord(`origin/${branch}`)}`;
  return `if ${branch} has new commits on GitHub, run teamgate round reopen, run ${merge} in a builder's worktree, run teamgate round integrate, and close again`;
}
