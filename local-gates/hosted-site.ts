import type { Pull } from "../core/flows/ports/pulls.js";
import { openSite, type Site } from "../core/flows/site.js";
import { Failure } from "../core/report/failure.js";
import { connect } from "./github.js";

/** A repository on GitHub under its default branch's policy. Nothing is published from here: the App or the Action does that. */
export async function anyHostedSite(named: string | undefined): Promise<Site> {
  const repo = await connect(named);
  const site = await openSite({ repo, publishing: null, now: () => new Date(), enqueue: () => {} });
  if (!site) throw new Failure("file", `the default branch of ${repo.name} has no team file and no settings`);
  return site;
}

/** The same, for commands that cannot work under a broken policy. */
export async function hostedSite(named: string | undefined): Promise<Site> {
  const site = await anyHostedSite(named);
  if (site.broken) throw site.broken;
  return site;
}

export async function requirePull({ repo }: Site, number: number): Promise<Pull> {
  const pull = await repo.pulls.get(number);
  if (!pull) throw new Failure("no-pull", `${repo.name} has no pull request #${number}`);
  return pull;
}
