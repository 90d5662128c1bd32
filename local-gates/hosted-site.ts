import type { Host } from "../core/flows/host.js";
import type { Pull } from "../core/flows/ports/pulls.js";
import { openSite, type Site } from "../core/flows/site.js";
import { Failure } from "../core/report/failure.js";
import { connect } from "./github.js";

/** Nothing is published from here: the App or the Action does that. */
export async function readingHost(named: string | undefined): Promise<Host> {
  return { repo: await connect(named), publishing: null, now: () => new Date(), enqueue: () => {} };
}

/** A repository on GitHub under its default branch's policy. */
export async function anyHostedSite(named: string | undefined): Promise<Site> {
  const host = await readingHost(named);
  const site = await openSite(host);
  if (!site) throw new Failure("file", `the default branch of ${host.repo.name} has no team file and no settings`);
  return site;
}

/** The same, for commands that cannot work under a broken policy. */
export async function hostedSite(named: string | undefined): Promise<Site> {
  const site = await anyHostedSite(named);
  if (site.broken) throw site.broken;
  return site;
}

export async function requirePull({ repo }: Host, number: number): Promise<Pull> {
  const pull = await repo.pulls.get(number);
  if (!pull) throw new Failure("no-pull", `${repo.name} has no pull request #${number}`);
  return pull;
}
