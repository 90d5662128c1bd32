import { type Host, readOnly } from "../core/flows/host.js";
import type { Repository } from "../core/flows/ports/repository.js";
import { openSite, type Site } from "../core/flows/site.js";
import { Failure } from "../core/report/failure.js";

/** Nothing is published from here: the App or the Action does that. */
export function readingHost(repo: Repository): Host {
  return readOnly({ repo, now: () => new Date() });
}

/** A repository on GitHub under its default branch's policy. */
export async function anyHostedSite(repo: Repository): Promise<Site> {
  const site = await openSite(readingHost(repo));
  if (!site) throw new Failure("file", `the default branch of ${repo.name} has no team file and no settings`);
  return site;
}

/** The same, for commands that cannot work under a broken policy. */
export async function hostedSite(repo: Repository): Promise<Site> {
  const site = await anyHostedSite(repo);
  if (site.broken) throw site.broken;
  return site;
}
