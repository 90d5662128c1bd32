import { once, onceEach } from "../core/base/once.js";
import { ONLY_COMMENTS } from "../core/context/writes.js";
import type { RoundHost } from "../core/local/rounds/round-host.js";
import { limitsOf } from "../core/local/rounds/rules/limits.js";
import { RoundGit } from "../core/local/system/git/round-git.js";
import { withLocalContext } from "./local-context.js";
import { openMainProject } from "./project.js";

/** Runs `work` on the repository's round, from any worktree. `repo` is the --repo option. */
export function withRound<T>(work: (host: RoundHost) => Promise<T>, repo?: string): Promise<T> {
  const connected = once(() => connect(repo));
  // A context caches branch heads, which move during a close. Give each caller an empty cache.
  const hosted: RoundHost["hosted"] = async () => {
    const { context, api } = await connected();
    return { context: { ...context, tipOf: onceEach(context.repo.history.tip) }, api };
  };
  return withLocalContext(
    (local, { policy: rules }) =>
      work({ ...local, rules, limits: limitsOf(rules.settings), git: new RoundGit(local.home), hosted }),
    undefined,
    openMainProject,
  );
}

/** Imported on demand, because most round commands do not use GitHub. */
async function connect(repo: string | undefined): ReturnType<RoundHost["hosted"]> {
  const { connectWithToken, repositoryOn } = await import("./github.js");
  const { hostedContext } = await import("./hosted-context.js");
  const api = await connectWithToken(repo);
  return { context: await hostedContext(repositoryOn(api), ONLY_COMMENTS), api };
}
