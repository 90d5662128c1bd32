import { digestOf } from "../../base/digest.js";
import { attempt, Failure } from "../../base/failure.js";
import { unique } from "../../base/lists.js";
import type { PullContext } from "../../context/pull-context.js";
import { writersOfPull } from "../../context/rules/authors.js";
import type { Ledger } from "../../ledger/ledger.js";
import { hasAccess } from "../../policy/commenter.js";
import type { Writer } from "../../policy/writers.js";
import type { Commit } from "../../ports/commit.js";
import type { Verdict } from "../../verdict/verdict.js";
import { checkHostedCommits } from "./check-hosted-commits.js";
import { signaturesVerdict } from "./report.js";
import { asSigned, checkBody, checkPatterns, exemptionOf } from "./rules/check.js";
import { afterSigning, isFixedBySigning } from "./rules/signature-violations.js";

export async function signaturesGate(pr: PullContext, ledger: Ledger): Promise<Verdict> {
  const { context, pull } = pr;
  const patternsOnly = await whyPatternsOnly(pr);
  const policy = patternsOnly ? { ...context.policy, requiresSignatures: false } : context.policy;
  const { commits: all, mergeBase } = await pr.comparison();
  const checked = await checkHostedCommits(context, await pr.base(), all, policy);

  const byPeople = all.every((commit) => commit.parentCount > 1 || exemptionOf(commit, policy) === "human");
  const unsigned = byPeople || policy.settings.unsigned.includes(pull.opener.login);
  const inBody = unsigned ? checkPatterns(pull.body, policy) : checkBody(pull.body, policy);
  const titleViolations = checkPatterns(pull.title, policy);

  // Read the ledger only if something is unsigned, so that most verdicts do not depend on it.
  const needsSigning = [...inBody, ...checked.flatMap(({ violations }) => violations)].some(isFixedBySigning);
  const signings = needsSigning ? (await ledger.thread(pull.number)).signings : [];
  const commits = asSigned(checked, new Set(signings.flatMap((signing) => signing.commits)));
  const bodyViolations = signings.some(({ body }) => body) ? afterSigning(inBody) : inBody;

  const opener = pull.opener.login;
  const writers = writersOfPull({ opener, branch: pull.head.branch }, policy);
  const squashed = policy.settings.attribution === "any" ? await pr.squashedWriters() : new Map<string, Writer[]>();
  const about = { head: pull.head.sha, mergeBase, body: pull.body, opener, writers, squashed };
  const signedBy = signings.map(({ actor }) => actor);
  return signaturesVerdict(
    { commits, pull: { ...about, bodyViolations, titleViolations }, patternsOnly, signedBy },
    policy,
  );
}

async function whyPatternsOnly({ context: { policy, repo }, pull }: PullContext): Promise<string | null> {
  if (!policy.requiresSignatures) return "there is no team file";
  if (!pull.head.isFork || policy.settings.outsiders === "sign") return null;
  const { login } = pull.opener;
  return hasAccess(login, await repo.roleOf(login), policy.settings) ? null : "an outside contributor need not sign";
}

/**
 * Digests of the texts that a waiver must cover. Merge commits, as from "Update branch", count only if they have
 * forbidden text.
 */
export async function textsToCover(pr: PullContext): Promise<string[]> {
  const { context, pull } = pr;
  const comparison = await attempt(() => pr.comparison());
  const counts = (commit: Commit): boolean =>
    exemptionOf(commit, context.policy) !== "merge" || context.redact(commit.message) !== commit.message;
  const messages =
    comparison instanceof Failure ? [pull.head.sha] : comparison.commits.filter(counts).map(({ message }) => message);
  return unique([pull.title, pull.body, ...messages].map((text) => digestOf(text).slice(0, 24)));
}
