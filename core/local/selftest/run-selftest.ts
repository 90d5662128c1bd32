import type { SelftestReport } from "../../../schema/generated/reports/selftest.js";
import type { Api } from "../../adapters/github/api.js";
import { attempt, Failure } from "../../base/failure.js";
import type { Repository } from "../../ports/repository.js";
import { GATES } from "../../verdict/verdict.js";
import { planGates, planLedger } from "../protect/rules/ruleset-plans.js";
import { type AssumptionId, listAssumptions } from "./assumptions.js";
import { Player, type Surroundings } from "./player.js";
import { playFreeze, posterOn, tryConditionalRequest, tryDeletingLedger } from "./probes.js";
import { Scratch } from "./scratch.js";
import { openFirst, playFindings, playRedMarker, playSignatures, SETTINGS } from "./script.js";
import { cleanUp, clearMarkers, type Original, pushPolicy, requireScratch } from "./set-up.js";

type Outcome = Pick<SelftestReport["assumptions"][number], "state" | "seconds" | "detail">;
export type SelftestResult = Pick<SelftestReport, "host" | "assumptions" | "timings" | "left_over">;

/** Plays every gate on a scratch repository. Aborting `signal` ends the scenes, and the clean-up still runs. */
export async function runSelftest(
  api: Api,
  repo: Repository,
  around: Surroundings,
  signal: AbortSignal,
): Promise<SelftestResult> {
  const original = await requireScratch(api);
  const scratch = new Scratch(api, repo, original.trunk, Math.floor(around.now()).toString(36));
  const pause = async (ms: number): Promise<void> => {
    await around.pause(ms);
    if (signal.aborted) throw new Failure("not-tried", "the run was stopped");
  };
  const run = new Run(new Player(scratch, { ...around, pause }), original, signal);
  let left: string[];
  try {
    await run.playAll();
  } finally {
    around.say("\nCleaning up.");
    left = await cleanUp(new Player(scratch, around), original);
    for (const task of left) around.say(`Could not ${task}`);
  }
  const unreached = signal.aborted ? "the run was stopped" : "an earlier step failed";
  const assumptions = listAssumptions().map(({ id, says, byHand }): SelftestResult["assumptions"][number] => ({
    id,
    says,
    ...(run.outcomes.get(id) ?? { state: "not-tried", seconds: null, detail: byHand ?? unreached }),
  }));
  return { host: run.host, assumptions, timings: run.play.timings, left_over: left };
}

class Run {
  readonly outcomes = new Map<string, Outcome>();
  host: SelftestReport["host"] = null;

  constructor(
    readonly play: Player,
    private readonly original: Original,
    private readonly signal: AbortSignal,
  ) {}

  async playAll(): Promise<void> {
    const { play, original } = this;
    const { scratch } = play;
    await pushPolicy(scratch, original, SETTINGS);
    await this.test("free-304", () => tryConditionalRequest(scratch));
    const first = await this.test("results", () => clearMarkers(play).then(() => openFirst(play)));
    if (!first) return;
    const poster = await this.test("rulesets", async () => {
      const found = await posterOn(scratch, first.head);
      this.host = found.kind;
      // The two rulesets that `teamgate protect` would save.
      await scratch.admin.rulesets.save(planLedger(undefined, found, null).ruleset);
      await scratch.admin.rulesets.save(planGates(undefined, found, GATES, null).ruleset);
      await play.merges(first);
      return found;
    });
    if (!poster) return;
    await this.test("signatures", () => playSignatures(play));
    await this.test("findings", () => playFindings(play));
    await this.test("red-marker", () => playRedMarker(play));
    await this.test("freeze", () => playFreeze(play, original, poster));
    await this.test("ledger-lock", () => tryDeletingLedger(scratch));
  }

  /** Records how one assumption fared. Returns what `work` did, or null if the assumption did not hold. */
  private async test<T>(id: AssumptionId, work: () => Promise<T>): Promise<T | null> {
    if (this.signal.aborted) return null;
    const { now, say } = this.play.around;
    const start = now();
    const result = await attempt(work);
    const seconds = this.play.secondsSince(start);
    if (!(result instanceof Failure)) {
      this.outcomes.set(id, { state: "held", seconds, detail: null });
      return result;
    }
    const detail = result.message;
    if (result.id === "not-tried") this.outcomes.set(id, { state: "not-tried", seconds: null, detail });
    else {
      this.outcomes.set(id, { state: "failed", seconds, detail });
      say(`  FAILED: ${detail}`);
    }
    return null;
  }
}
