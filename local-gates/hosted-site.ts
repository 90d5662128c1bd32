import type { Host } from "../core/flows/host.js";
import type { Repository } from "../core/flows/ports/repository.js";
import { openSite, type Site } from "../core/flows/site.js";
import { NO_WRITES, type Writes, withWrites } from "../core/flows/writes.js";
import { Failure } from "../core/report/failure.js";

/** No result is posted from here: the App or the Action does that. `writes` lets a command comment as its user. */
export function readingHost(repo: Repository, writes: Writes = NO_WRITES): Host {
  return { ...withWrites(repo, writes), now: () => new Date(), enqueue: () => {} };
}

/** A repository on GitHub under its default branch's policy. */
export async function anyHostedSite(repo: Repository, writes?: Writes): Promise<Site> {
  const site = await openSite(readingHost(repo, writes));
  if (!site) throw new Failure("file", `the default branch of ${repo.name} has no team file and no settings`);
  return site;
}

/** The same, for commands that cannot work under a broken policy. */
export async function hostedSite(repo: Repository, writes?: Writes): Promise<Site> {
  const site = await anyHostedSite(repo, writes);
  if (site.broken) throw site.broken;
  return site;
}
