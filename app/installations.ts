import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { type Probot, ProbotOctokit } from "probot";
import { Api, newCache } from "../core/adapters/github/api.js";
import { type Client, type RetryOptions, withRetries } from "../core/adapters/github/client.js";
import { githubClock } from "../core/adapters/github/clock.js";
import { repositoryOf } from "../core/adapters/github/repository.js";
import { rulesetsOf } from "../core/adapters/github/rulesets.js";
import { Failure } from "../core/base/failure.js";
import { once, onceEach } from "../core/base/once.js";
import type { Host } from "../core/context/host.js";
import type { Job } from "../core/context/job.js";
import { allWrites, withWrites } from "../core/context/writes.js";
import type { SharedStore } from "../core/ledger/transact.js";
import { LedgerWriter } from "../core/ledger/writer.js";
import { Budget } from "./budget.js";
import type { Options } from "./options.js";
import { notePolicy, readAhead } from "./read-ahead.js";
import { lastWritesOf, unrecordedFailuresOf } from "./repository-state.js";
import { sharedReads } from "./shared-reads.js";
import type { Store } from "./store.js";

/**
 * Probot's throttle allows only one write a second, and its retries could post a comment twice. Its `auth.request`
 * always calls github.com, so it is left out: a token is then renewed at the client's own host.
 */
export const PlainOctokit: typeof ProbotOctokit = ProbotOctokit.defaults((options: { auth?: object }) => ({
  ...options,
  auth: Object.fromEntries(Object.entries(options.auth ?? {}).filter(([name]) => name !== "request")),
  throttle: { enabled: false },
  retry: { enabled: false },
}));

/** The hourly limit, and a little more. */
const LONGEST_WAIT_MS = 65 * 60_000;

/** With more events than this in the queue, reads and ledger commits wait a moment, so that jobs share them. */
const BUSY = { events: 8, gatherMs: 700 };

/** Which part of the API budget a call is charged to. */
export type Priority = "event" | "bulk" | "resync" | "view";

/** Creates the API clients of each installation. Installations share only one cache of limited size. */
export class Installations {
  readonly clock = githubClock();
  readonly budgets = new Map<number, Budget>();
  /** Whether the latest request for a token went unanswered, or GitHub refused the App's key. */
  lacksToken = false;
  private readonly writers = new LRUCache<string, LedgerWriter>({ max: 10_000 });
  private readonly cache = newCache();
  private readonly clientOf = onceEach((id: number) => onceEach((priority: Priority) => this.connect(id, priority)));
  private readonly sharedReadsOf = onceEach((id: number) => sharedReads(() => this.isBusy(id)));
  private identity: { appId: number; login: string } | undefined;

  constructor(
    private readonly probot: Probot,
    private readonly limits: Options,
    private readonly store: Store,
    private readonly queuedEvents: (installation: number) => number,
  ) {}

  /** Authenticates as the App itself, not as an installation. */
  readonly app: () => Promise<Client> = once(async () =>
    withRetries(await this.probot.auth(), { longestWaitMs: LONGEST_WAIT_MS, onAnswer: this.clock.onAnswer }),
  );

  async hostOf(
    installation: number,
    repository: string,
    priority: Priority = "event",
    job?: Job,
  ): Promise<Omit<Host, "enqueue">> {
    const { appId, login } = await this.identify();
    const api = await this.apiOf(installation, repository, priority);
    const direct = repositoryOf(api, async () => login, lastWritesOf(this.store, repository));
    const repo = job ? readAhead(direct, api, job, appId, this.isBusy(installation)) : direct;
    const ledger: SharedStore = { ...repo.ledger, writeTogether: this.writerOf(installation, repository).write };
    return {
      ...withWrites({ ...repo, ledger }, allWrites({ as: "checks", appId })),
      now: this.clock.now,
      onPolicy: (policy, about) => notePolicy(api, policy, about),
      rulesets: rulesetsOf(api),
      unrecordedFailures: unrecordedFailuresOf(this.store, repository),
    };
  }

  async apiOf(installation: number, name: string, priority: Priority): Promise<Api> {
    const share = priority === "event" ? this.sharedReadsOf(installation) : undefined;
    return new Api(await this.clientOf(installation)(priority), name, this.cache, share);
  }

  budgetOf(id: number): Budget {
    const budget =
      this.budgets.get(id) ?? new Budget(id, this.limits, this.store, this.clock.now, () => this.queuedEvents(id));
    this.budgets.set(id, budget);
    return budget;
  }

  private isBusy(installation: number): boolean {
    return this.queuedEvents(installation) > BUSY.events;
  }

  private writerOf(installation: number, repository: string): LedgerWriter {
    const takeTurn = async (write: () => Promise<void>): Promise<void> => {
      if (this.isBusy(installation)) await sleep(BUSY.gatherMs);
      await this.store.exclusively(`lock:ledger ${repository}`, write);
    };
    const writer = this.writers.get(repository) ?? new LedgerWriter(takeTurn);
    this.writers.set(repository, writer);
    return writer;
  }

  private async connect(installation: number, priority: Priority): Promise<Client> {
    const budget = this.budgetOf(installation);
    const client = await this.probot.auth(installation);
    const retryOptions: RetryOptions = {
      longestWaitMs: LONGEST_WAIT_MS,
      beforeWrite: (kind) => budget.takeWrite(kind, priority === "bulk" ? "bulk" : "event"),
      beforeRead: priority === "resync" ? () => budget.takeBackgroundCall() : undefined,
      onAnswer: this.clock.onAnswer,
      renewToken: () => client.auth({ type: "installation", installationId: installation, refresh: true }),
      onTokenAnswer: (status) => {
        this.lacksToken = status === 0 || status === 401;
      },
      meter: budget.meter,
    };
    // A page or badge fails at once on a rate limit, instead of waiting.
    const forViews: RetryOptions = {
      longestWaitMs: 0,
      beforeRead: () => budget.takeViewCall(),
      onAnswer: (_, status) => budget.noteViewAnswer(status),
    };
    return withRetries(client, { ...retryOptions, ...(priority === "view" && forViews) });
  }

  async identify(): Promise<{ appId: number; login: string }> {
    if (this.identity) return this.identity;
    const { data } = await (await this.app()).rest.apps.getAuthenticated();
    if (!data?.slug) throw new Failure("github", "GitHub did not say which App this is");
    this.identity = { appId: data.id, login: `${data.slug.toLowerCase()}[bot]` };
    return this.identity;
  }
}
