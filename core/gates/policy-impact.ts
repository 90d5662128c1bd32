import { isDeepStrictEqual } from "node:util";
import { attempt, Failure } from "../base/failure.js";
import { inParallel } from "../base/in-parallel.js";
import { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import { Ledger } from "../ledger/ledger.js";
import { signatureLines, signersOfLine } from "../policy/identity.js";
import type { Policy } from "../policy/policy.js";
import { retiredLineFor } from "../policy/seat-lines.js";
import type { Signer } from "../policy/template.js";
import type { PolicyImpact } from "./review/rules/review-state.js";
import { signaturesGate } from "./signatures/gate.js";

/** Each pull request takes at least two API calls, and the Action has 1,000 an hour. */
const MOST_TRIED = 30;

/** The other open pull requests that pass the signature gate today, and would not under a proposed policy. */
export async function policyImpactOf({ context, pull }: PullContext, proposed: Policy): Promise<PolicyImpact | null> {
  const dropped = droppedSigners(context.policy, proposed);
  if (dropped.length === 0 && isDeepStrictEqual(otherRulesOf(context.policy), otherRulesOf(proposed))) return null;

  const others = (await context.repo.pulls.open()).filter(({ number }) => number !== pull.number);
  const tried = others.toSorted((a, b) => b.updatedAt.localeCompare(a.updatedAt)).slice(0, MOST_TRIED);
  const ledger = new Ledger(context.repo.ledger);
  const outcomes = await inParallel(tried, ({ number }) =>
    attempt(() => newlyFailingPull(context, ledger, number, proposed)),
  );
  const failing = outcomes.flatMap((outcome) => (outcome instanceof Failure ? [] : (outcome ?? [])));
  const untried = others.length - outcomes.filter((outcome) => !(outcome instanceof Failure)).length;
  if (failing.length === 0 && untried === 0) return null;

  const inUse = new Set(failing.flatMap(({ signers }) => signers));
  const needed = dropped.filter((signer) => untried > 0 || inUse.has(signer));
  return {
    numbers: failing.map(({ number }) => number).sort((a, b) => a - b),
    untried,
    retired: [...new Set(needed.map(retiredLineFor))].map(context.redact),
  };
}

async function newlyFailingPull(
  context: RepoContext,
  ledger: Ledger,
  number: number,
  proposed: Policy,
): Promise<{ number: number; signers: Signer[] } | null> {
  const pull = await context.repo.pulls.get(number);
  if (!pull) return null;
  const passes = async (pr: PullContext): Promise<boolean> => (await signaturesGate(pr, ledger)).state === "passed";
  const today = new PullContext(context, pull);
  if ((await passes(new PullContext({ ...context, policy: proposed }, pull))) || !(await passes(today))) return null;
  const texts = [pull.body, ...(await today.comparison()).commits.map(({ message }) => message)];
  return {
    number,
    signers: texts.flatMap((text) => signatureLines(text, context.policy).flatMap((one) => one.signers)),
  };
}

function droppedSigners(current: Policy, proposed: Policy): Signer[] {
  return (["commits", "bodies"] as const).flatMap((kind) =>
    [...current[kind].accepted].flatMap(([line, signers]) =>
      signersOfLine(line, proposed[kind], proposed)?.length === 0 ? signers : [],
    ),
  );
}

/** All that the signature gate depends on, apart from who may sign. */
function otherRulesOf({ team, settings, requiresSignatures }: Policy): unknown {
  const { attribution, unsigned, outsiders, forbid } = settings;
  return [{ ...team, seats: [], notes: [] }, requiresSignatures, attribution, unsigned, outsiders, forbid];
}
