import { type Probot, ProbotOctokit } from "probot";
import { Api, newCache } from "../core/adapters/github/api.js";
import { type Client, type RetryOptions, withRetries } from "../core/adapters/github/client.js";
import { githubClock } from "../core/adapters/github/clock.js";
import { repositoryOf } from "../core/adapters/github/repository.js";
import { Failure } from "../core/base/failure.js";
import { once } from "../core/base/once.js";
import type { Host } from "../core/context/host.js";
import { allWrites, withWrites } from "../core/context/writes.js";
import { Budget } from "./budget.js";
import { unrecordedFailuresOf } from "./repository-state.js";
import type { Store } from "./store/store.js";

/** Probot's throttle allows only one write a second, and its retries could post a comment twice. */
export const PlainOctokit: typeof ProbotOctokit = ProbotOctokit.defaults((options: object) => ({
  ...options,
  throttle: { enabled: false },
  retry: { enabled: false },
}));

/** The hourly limit, and a little more. */
const LONGEST_WAIT_MS = 65 * 60_000;

/** Which part of the API budget a call is charged to. */
export type Priority = "event" | "bulk" | "resync" | "view";

/** Creates the API clients of each installation. Installations share only one cache of limited size. */
export class Installations {
  readonly clock = githubClock();
  readonly budgets = new Map<number, Budget>();
  private readonly cache = newCache();
  private readonly clients = new Map<string, Promise<Client>>();
  private identity: { appId: number; login: string } | undefined;

  constructor(
    private readonly probot: Probot,
    private readonly writesPerMinute: number,
    private readonly store: Store,
  ) {}

  /** Authenticates as the App itself, not as an installation. */
  readonly app: () => Promise<Client> = once(async () =>
    withRetries(await this.probot.auth(), { longestWaitMs: LONGEST_WAIT_MS, onAnswer: this.clock.onAnswer }),
  );

  async hostOf(installation: number, repository: string, priority: Priority = "event"): Promise<Omit<Host, "enqueue">> {
    const { appId, login } = await this.identify();
    const repo = repositoryOf(await this.apiOf(installation, repository, priority), async () => login);
    return {
      ...withWrites(repo, allWrites({ as: "checks", appId })),
      now: this.clock.now,
      backlog: unrecordedFailuresOf(this.store, repository),
    };
  }

  async apiOf(installation: number, name: string, priority: Priority): Promise<Api> {
    const key = `${installation} ${priority}`;
    const client = this.clients.get(key) ?? this.connect(installation, priority);
    this.clients.set(key, client);
    return new Api(await client, name, this.cache);
  }

  budgetOf(installation: number): Budget {
    const budget =
      this.budgets.get(installation) ?? new Budget(installation, this.writesPerMinute, this.store, this.clock.now);
    this.budgets.set(installation, budget);
    return budget;
  }

  private async connect(installation: number, priority: Priority): Promise<Client> {
    const budget = this.budgetOf(installation);
    const retryOptions: RetryOptions = {
      longestWaitMs: LONGEST_WAIT_MS,
      beforeWrite: () => budget.write(priority === "bulk" ? "bulk" : "event"),
      beforeRead: priority === "resync" ? () => budget.backgroundCall() : undefined,
      onAnswer: this.clock.onAnswer,
      meter: budget.meter,
    };
    // A page or badge fails at once on a rate limit, instead of waiting.
    const forViews = { longestWaitMs: 0, beforeRead: () => budget.mayView(), onAnswer: budget.noteView };
    return withRetries(await this.probot.auth(installation), { ...retryOptions, ...(priority === "view" && forViews) });
  }

  private async identify(): Promise<{ appId: number; login: string }> {
    if (this.identity) return this.identity;
    const { data } = await (await this.app()).rest.apps.getAuthenticated();
    if (!data?.slug) throw new Failure("github", "GitHub did not say which App this is");
    this.identity = { appId: data.id, login: `${data.slug.toLowerCase()}[bot]` };
    return this.identity;
  }
}
