import { Failure } from "../core/base/failure.js";
import type { Host } from "../core/context/host.js";
import { openRepoContext, type RepoContext } from "../core/context/repo-context.js";
import { NO_WRITES, ONLY_COMMENTS, type Writes, withWrites } from "../core/context/writes.js";
import type { Repository } from "../core/ports/repository.js";
import { connectWithToken, explainUnseen, repositoryOn } from "./github.js";

/** Writes nothing unless `writes` allows it. Only the App or the Action posts check results. */
export function readingHost(repo: Repository, writes: Writes = NO_WRITES): Host {
  return { ...withWrites(repo, writes), now: () => new Date(), enqueue: () => {} };
}

/** A repository on GitHub under its default branch's policy. */
export async function anyHostedContext(repo: Repository, writes?: Writes): Promise<RepoContext> {
  const context = await openRepoContext(readingHost(repo, writes)).catch(explainUnseen(repo.name));
  if (context) return context;
  const message = `Teamgate is not set up in ${repo.name}: its default branch has no team file and no settings`;
  throw new Failure("file", message, "run teamgate init, and merge the files that it writes into the default branch");
}

/** The same, for commands that cannot work under a broken policy. */
export async function hostedContext(repo: Repository, writes?: Writes): Promise<RepoContext> {
  const context = await anyHostedContext(repo, writes);
  if (context.policyError) throw context.policyError;
  return context;
}

/** For commands that post a comment as a seat. `named` is the --repo option. */
export async function commentingContext(named?: string): Promise<RepoContext> {
  return hostedContext(repositoryOn(await connectWithToken(named)), ONLY_COMMENTS);
}
