import { Failure } from "../../base/failure.js";
import { plain } from "../../base/text.js";
import { postedReader } from "../../queries/posted-verdict.js";
import { checkName, GATES, type Gate, type Verdict } from "../../verdict/verdict.js";
import type { Scratch, ScratchPull } from "./scratch.js";

const PAUSE_MS = { first: 50, longest: 3000 };
const MARKS = { passed: "✓", waiting: "…", refused: "✗", undecided: "?" };
/** GitHub also refuses while it is still working out whether the branches conflict. That proves nothing. */
const BY_A_RULE = /required status check|rule violation/i;

export interface Surroundings {
  /** How long one step may wait for Teamgate or GitHub. */
  limitMs: number;
  now(): number;
  /** Throws to stop the run. */
  pause(ms: number): Promise<void>;
  say(line: string): void;
}

/** Plays one step at a time, and throws a `Failure` when Teamgate or GitHub does not answer as it should. */
export class Player {
  /** How long each step took to reach its results. */
  readonly timings: { step: string; seconds: number }[] = [];

  constructor(
    readonly scratch: Scratch,
    readonly around: Surroundings,
  ) {}

  /** Acts, then waits until the pull request that `act` returns passes every gate but `refusing`. */
  async step(step: string, act: () => Promise<ScratchPull>, refusing?: Gate): Promise<ScratchPull> {
    const { say, now } = this.around;
    await this.around.pause(0);
    say(`\n${step}`);
    const pull = await act();
    const start = now();
    let verdicts: Verdict[] = [];
    await this.until(async () => {
      verdicts = await postedReader(this.scratch.repo.results, GATES)(pull.head);
      const wrong = verdicts.find(({ gate, state }) => state !== (gate === refusing ? "refused" : "passed"));
      if (!wrong) return null;
      const wanted = wrong.gate === refusing ? "refuse" : "pass";
      return `${checkName(wrong.gate)} should ${wanted} #${pull.number}, and says: ${plain(wrong.headline)}`;
    });
    this.timings.push({ step, seconds: this.secondsSince(start) });
    for (const { gate, state, headline } of verdicts)
      say(`  #${pull.number} ${MARKS[state]} ${checkName(gate).padEnd(19)}  ${plain(headline)}`);
    return pull;
  }

  async merges(pull: ScratchPull): Promise<void> {
    await this.until(async () => {
      const reason = await this.scratch.merge(pull);
      return reason && `GitHub should merge #${pull.number}, and says: ${reason}`;
    });
    this.around.say(`  Merge #${pull.number}: merged`);
  }

  async isRefused(pull: ScratchPull): Promise<void> {
    await this.until(async () => {
      const reason = await this.scratch.merge(pull);
      if (!reason) throw new Failure("failed", `GitHub merged #${pull.number}, which it should have refused`);
      if (!BY_A_RULE.test(reason)) return `a rule should refuse #${pull.number}, and GitHub says: ${reason}`;
      this.around.say(`  Merge #${pull.number}: refused. ${reason.replace(/\s+/g, " ")}`);
      return null;
    });
  }

  /** Asks until `whatIsMissing` returns null, or the time is up. */
  async until(whatIsMissing: () => Promise<string | null>): Promise<void> {
    const { now, pause, limitMs } = this.around;
    const start = now();
    for (let wait = PAUSE_MS.first; ; wait = Math.min(wait * 1.5, PAUSE_MS.longest)) {
      const missing = await whatIsMissing();
      if (missing === null) return;
      if (now() - start >= limitMs) throw new Failure("failed", `gave up after ${limitMs / 1000} s: ${missing}`);
      await pause(wait);
    }
  }

  quote(text: string): void {
    this.around.say(text.replace(/^/gm, "    | "));
  }

  secondsSince(start: number): number {
    return Math.round((this.around.now() - start) / 100) / 10;
  }
}
