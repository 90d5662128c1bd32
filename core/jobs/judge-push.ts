import { attempt, Failure } from "../base/failure.js";
import type { Judgement } from "../context/host.js";
import type { JobOf } from "../context/job.js";
import type { RepoContext } from "../context/repo-context.js";
import { checkHostedCommits } from "../gates/signatures/check-hosted-commits.js";
import { signaturesVerdict } from "../gates/signatures/report.js";
import { asPosted } from "../verdict/observed.js";
import { undecided, type Verdict } from "../verdict/verdict.js";

/** Posts nothing. It checks only the pushed commits, and a pass would show on a pull request as its full verdict. */
export async function judgePush(context: RepoContext, job: JobOf<"push">): Promise<Judgement> {
  const judged = context.policyError ?? (await attempt(() => pushedVerdict(context, job)));
  return {
    pull: null,
    commit: job.after,
    verdicts: [asPosted(judged instanceof Failure ? undecided("signatures", judged) : judged, context.policy)],
    fault: null,
  };
}

async function pushedVerdict(context: RepoContext, { branch, before, after }: JobOf<"push">): Promise<Verdict> {
  const { policy, repo, about } = context;
  // A new branch has no commit before it, and after a force-push that commit may be gone.
  const start = /^0+$/.test(before) ? null : await repo.history.resolve(before);
  const trunk = branch === about.defaultBranch ? null : await context.tipOf(about.defaultBranch);
  const base = start ?? trunk;
  if (!base)
    throw new Failure(
      "range",
      "Teamgate cannot tell which commits were pushed, because the commit before them is not available",
      `run teamgate commits check on ${after} in a full clone`,
    );

  const { commits: pushed } = await repo.history.compare(base, after);
  // What a merge brought in from the default branch was judged there.
  const fresh = trunk && new Set((await repo.history.compare(trunk, after)).commits.map(({ hash }) => hash));
  const unjudged = pushed.filter(({ hash }) => !fresh || fresh.has(hash));
  const commits = await checkHostedCommits(context, base, unjudged, policy);
  return signaturesVerdict(
    { commits, pull: null, patternsOnly: policy.requiresSignatures ? null : "there is no team file" },
    policy,
  );
}
