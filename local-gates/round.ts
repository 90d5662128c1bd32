import { once, onceEach } from "../core/base/once.js";
import { ONLY_COMMENTS } from "../core/context/writes.js";
import type { Hosted, RoundHost } from "../core/local/rounds/round-host.js";
import { limitsOf } from "../core/local/rounds/rules/limits.js";
import { RoundGit } from "../core/local/system/git/round-git.js";
import { withLocalContext } from "./local-context.js";
import { openMainProject } from "./project.js";

/** Runs work on the repository's round, from any of its worktrees. `repo` names it on GitHub. */
export function withRound<T>(work: (host: RoundHost) => Promise<T>, repo?: string): Promise<T> {
  const connected = once(() => connect(repo));
  // A site remembers each branch's tip, and a close outlasts that.
  const hosted = async (): Promise<Hosted> => {
    const { context, writer } = await connected();
    return { context: { ...context, tipOf: onceEach(context.repo.history.tip) }, writer };
  };
  return withLocalContext(
    (local, { policy }) =>
      work({
        ...local,
        rules: policy,
        limits: limitsOf(policy.settings),
        git: new RoundGit(local.home),
        hosted,
      }),
    undefined,
    openMainProject,
  );
}

/** Loaded late, as most of a round needs no GitHub. */
async function connect(repo: string | undefined): Promise<Hosted> {
  const [{ connectApi, repositoryOn, requireToken }, { hostedContext }, { PullWriter }] = await Promise.all([
    import("./github.js"),
    import("./hosted-context.js"),
    import("../core/local/rounds/github-pull-writer.js"),
  ]);
  requireToken();
  const api = await connectApi(repo);
  return { context: await hostedContext(repositoryOn(api), ONLY_COMMENTS), writer: new PullWriter(api) };
}
