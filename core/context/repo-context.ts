import picomatch from "picomatch";
import { attempt, Failure } from "../base/failure.js";
import { matcherOf } from "../base/globs.js";
import { unique } from "../base/lists.js";
import { once, onceEach } from "../base/once.js";
import { loadPolicy, type PolicySource } from "../policy/load-policy.js";
import { forbiddenPatterns } from "../policy/patterns.js";
import { type Policy, policyOf } from "../policy/policy.js";
import { type Redact, redactor } from "../policy/redact.js";
import { type Settings, settingsOf } from "../policy/settings.js";
import type { RepoInfo } from "../ports/repository.js";
import type { UnrecordedFailure } from "../ports/unrecorded-failures.js";
import { isAdmissionName, isGateName } from "../verdict/verdict.js";
import type { Host } from "./host.js";
import { type Observing, readObserving } from "./read-observing.js";
import { isSameName } from "./rules/check-reports.js";

export interface PolicyInForce {
  /** The default policy if `policyError` is set, so that admins can waive the gates for the fix. */
  policy: Policy;
  /** Why the policy cannot be used. Every gate is then undecided. */
  policyError: Failure | null;
  redact: Redact;
}

/** A repository and the policy on its default branch. It lasts for one job. */
export interface RepoContext extends Host, PolicyInForce {
  about: RepoInfo;
  tipOf(branch: string): Promise<string | null>;
  isIntegration(branch: string): boolean;
  /** The names of the checks whose failure raises a marker on an integration branch. */
  suitesOf(branch: string): Promise<string[]>;
  listUnrecorded(): Promise<UnrecordedFailure[]>;
}

/** Null for a repository with neither a team file nor settings, where nothing is posted. */
export async function openRepoContext(
  host: Host,
  known?: RepoInfo,
  suitesAge?: "fresh" | "recalled",
): Promise<RepoContext | null> {
  const { repo } = host;
  const about = known ?? (await repo.about());
  const tipOf = onceEach(repo.history.tip);
  const inForce = await policyInForce(host, () => tipOf(about.defaultBranch));
  host.onPolicy?.(inForce?.policy ?? null, about);
  if (!inForce) return null;
  const { suites, watch, policies } = inForce.policy.settings;

  const mayStopMerges = (name: string): boolean =>
    !isGateName(name) && !isAdmissionName(name) && !watch.some((one) => isSameName(one, name));
  const followsMarkers = host.rulesets && policies["red-freeze"] === "ruleset";
  return {
    ...host,
    ...inForce,
    enqueue: (job, at) => {
      // Whatever changes a branch's statuses may change its ruleset, which must not wait for them.
      if (job.kind === "branch" && followsMarkers) host.enqueue({ kind: "rulesets" });
      host.enqueue(job, at);
    },
    about,
    tipOf,
    isIntegration: integrationMatcher(inForce.policy.settings, about.defaultBranch),
    suitesOf: onceEach(
      async (branch) => suites ?? (await repo.requiredChecks(branch, suitesAge)).filter(mayStopMerges),
    ),
    listUnrecorded: once(async () => (await host.unrecordedFailures?.list()) ?? []),
  };
}

/** Null if the commit has no policy, or there is no commit. */
export async function policyInForce(host: Host, commit: () => Promise<string | null>): Promise<PolicyInForce | null> {
  const readWith = <T>(read: (source: PolicySource) => Promise<T>): Promise<T | Failure | null> =>
    attempt(async () => {
      const at = await commit();
      return at ? read(policyAt(host, () => at)) : null;
    });
  const loaded = await readWith(loadPolicy);
  if (loaded instanceof Failure) {
    const policy = fallbackPolicy(await readWith(readObserving));
    return { policy, policyError: loaded, redact: redactor(policy.patterns) };
  }
  if (!loaded || loaded.kind === "absent") return null;
  if (loaded.kind === "valid")
    return { policy: loaded.policy, policyError: null, redact: redactor(loaded.policy.patterns) };
  return {
    policy: fallbackPolicy(await readWith(readObserving)),
    policyError: invalidPolicy(loaded.problems),
    // A waiver's reason is stored even while the policy is invalid, so redact everything that it might forbid.
    redact: redactor(forbiddenPatterns(loaded.forbidden, ["agent-links"])),
  };
}

/**
 * The defaults, except that observed gates stay observed. `attribution: any` and the accounts that agents use
 * stay too, or an agent on an owner's account could waive the gates of its own pull request.
 */
function fallbackPolicy(read: Observing | Failure | null): Policy {
  if (!read || read instanceof Failure) return policyOf(null, settingsOf({}));
  const attribution = read.readsMarks ? "any" : "signature";
  return policyOf(null, settingsOf({ attribution, shared: read.agentAccounts, policies: { observe: read.gates } }));
}

/** `commitOf` says at which commit each path is read. */
export function policyAt({ repo: { files } }: Host, commitOf: (path: string) => string): PolicySource {
  return { read: (path) => files.read(commitOf(path), path), readElsewhere: files.readElsewhere };
}

export async function integrationBranches(context: RepoContext): Promise<string[]> {
  const globs = (context.policy.settings.integration ?? []).filter((glob) => !glob.startsWith("!"));
  if (!context.policy.settings.integration) return [context.about.defaultBranch];
  const found = await Promise.all(
    globs.map(async (glob) => {
      const { base, isGlob } = picomatch.scan(glob);
      if (!isGlob && !glob.endsWith("/")) return [glob];
      return (await context.repo.history.branchesStartingWith(base)).map(({ branch }) => branch);
    }),
  );
  return unique(found.flat()).filter(context.isIntegration);
}

/** For a branch that may be gone. It lists matching refs, because reading a deleted branch returns 404, which costs quota. */
export async function listedTipOf(context: RepoContext, branch: string): Promise<string | null> {
  if (branch === context.about.defaultBranch) return context.tipOf(branch);
  return (await context.repo.history.branchesStartingWith(branch)).find((ref) => ref.branch === branch)?.sha ?? null;
}

function invalidPolicy(problems: readonly string[]): Failure {
  const [first, ...more] = problems;
  return new Failure(
    "file-invalid",
    [`the policy is invalid: ${first}`, ...more].join("\n"),
    "correct it in a pull request, and ask someone with the admin or maintain role to waive that pull request's checks",
  );
}

export function integrationMatcher({ integration }: Settings, defaultBranch: string): (branch: string) => boolean {
  return integration ? matcherOf(integration) : (branch) => branch === defaultBranch;
}
