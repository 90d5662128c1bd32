import { type Probot, ProbotOctokit } from "probot";
import { Api, newCache } from "../core/adapters/github/api.js";
import { type Client, persevering } from "../core/adapters/github/client.js";
import { githubClock } from "../core/adapters/github/clock.js";
import { repositoryOf } from "../core/adapters/github/repository.js";
import type { Host } from "../core/flows/host.js";
import { Failure } from "../core/report/failure.js";
import { WriteBudget } from "./write-budget.js";

/** Probot's own pacing is one write a second, and its retries would post a comment twice. */
export const PlainOctokit: typeof ProbotOctokit = ProbotOctokit.defaults((options: object) => ({
  ...options,
  throttle: { enabled: false },
  retry: { enabled: false },
}));

/** The hourly limit, and a little more. */
const LONGEST_WAIT_MS = 65 * 60_000;

interface Clients {
  prompt: Client;
  bulk: Client;
}

/** The App's way into each installation. They share one cache of bounded size, and nothing else. */
export class Installations {
  private readonly cache = newCache();
  private readonly clock = githubClock();
  private readonly clients = new Map<number, Promise<Clients>>();
  private identity: { appId: number; login: string } | undefined;

  constructor(
    private readonly probot: Probot,
    private readonly writesPerMinute: number,
  ) {}

  async hostOf(installation: number, repository: string, bulk: boolean): Promise<Omit<Host, "enqueue">> {
    const { appId, login } = await this.identify();
    const clients = this.clients.get(installation) ?? this.connect(installation);
    this.clients.set(installation, clients);
    const api = new Api((await clients)[bulk ? "bulk" : "prompt"], repository, this.cache);
    return { repo: repositoryOf(api, async () => login), publishing: { as: "checks", appId }, now: this.clock.now };
  }

  private async connect(installation: number): Promise<Clients> {
    const budget = new WriteBudget(this.writesPerMinute);
    const client = async (bulk: boolean): Promise<Client> =>
      persevering(await this.probot.auth(installation), {
        longestWaitMs: LONGEST_WAIT_MS,
        beforeWrite: () => budget.take(bulk),
        onAnswer: this.clock.onAnswer,
      });
    return { prompt: await client(false), bulk: await client(true) };
  }

  private async identify(): Promise<{ appId: number; login: string }> {
    if (this.identity) return this.identity;
    const { data } = await (await this.probot.auth()).rest.apps.getAuthenticated();
    if (!data?.slug) throw new Failure("github", "GitHub did not say which App this is");
    this.identity = { appId: data.id, login: `${data.slug.toLowerCase()}[bot]` };
    return this.identity;
  }
}
