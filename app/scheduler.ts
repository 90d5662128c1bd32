import { setTimeout as sleep } from "node:timers/promises";
import { failedDeliveries, installationsOf, repositoriesOf } from "../core/adapters/github/installed.js";
import type { Job } from "../core/context/job.js";
import { causeOf } from "./log.js";
import { RETRY_DELAYS_MS } from "./reminders.js";
import type { Service } from "./service.js";

export const RESYNC: Job = { kind: "resync", background: true };
const DELIVERIES_EVERY_MS = 60_000;

/** Lists the repositories that the App is installed on, and enqueues a job for each. */
export class Scheduler {
  private readonly listings = new Map<string, Promise<void>>();
  private readonly timers: NodeJS.Timeout[] = [];

  constructor(private readonly service: Service) {}

  /** Resyncs now and then periodically. */
  start(everyMs: number): void {
    void this.resyncAll();
    this.every(everyMs, "resync", () => this.resyncAll());
    this.every(DELIVERIES_EVERY_MS, "deliveries", () => this.resyncAfterFailedDeliveries());
  }

  stop(): void {
    for (const timer of this.timers) clearInterval(timer);
  }

  /** Resolves when every listing under way has ended. */
  async idle(): Promise<void> {
    while (this.listings.size > 0) await Promise.all(this.listings.values());
  }

  /** Installations are listed separately, so a slow or broken one delays no other. */
  resyncAll(): Promise<void> {
    return this.once("installations", {}, async () => {
      for (const { id } of await installationsOf(await this.service.installations.app()))
        void this.enqueueInEachRepo(id, RESYNC);
    });
  }

  /** GitHub never sends a failed webhook again, but lists it. Its repository is resynced ahead of the timer. */
  resyncAfterFailedDeliveries(): Promise<void> {
    return this.once("deliveries", {}, async () => {
      const { installations, store } = this.service;
      const seen = (await store.read("deliveries")).failed ?? "";
      const failed = await failedDeliveries(await installations.app());
      const fresh = failed.filter(({ key }) => !seen.includes(key));
      for (const id of new Set(fresh.map(({ installation }) => installation))) {
        const own = fresh.filter(({ installation }) => installation === id);
        void this.enqueueInEachRepo(id, RESYNC, new Set(own.map(({ repository }) => repository)));
      }
      await store.write("deliveries", "failed", failed.map(({ key }) => key).join());
    });
  }

  /** `only` holds repository ids. */
  enqueueInEachRepo(installation: number, job: Job, only?: ReadonlySet<number>): Promise<void> {
    return this.once(`${installation} ${job.kind} ${[...(only ?? [])]}`, { installation }, async () => {
      const { installations, queue } = this.service;
      const api = await installations.apiOf(installation, `${installation}`, "resync");
      for (const { id, name } of await repositoriesOf(api))
        if (only?.has(id) ?? true) await queue.add({ installation, repository: name, job });
    });
  }

  /** With several replicas, only the first whose timer fires does the work. */
  private every(ms: number, name: string, work: () => Promise<void>): void {
    const window = { name, ms: Math.floor(ms * 0.9), limit: 1 };
    const tick = async (): Promise<void> => {
      if ((await this.service.store.spend(window, 1).catch(() => 1)) === 0) await work();
    };
    this.timers.push(setInterval(() => void tick(), ms));
  }

  /** Does not start a listing that is already running, for example one waiting on a rate limit. */
  private once(key: string, subject: object, list: () => Promise<void>): Promise<void> {
    const running = this.listings.get(key) ?? this.retrying(subject, list).finally(() => this.listings.delete(key));
    this.listings.set(key, running);
    return running;
  }

  private async retrying(subject: object, list: () => Promise<void>): Promise<void> {
    for (const delay of [...RETRY_DELAYS_MS.slice(0, 3), 0]) {
      try {
        return await list();
      } catch (error) {
        this.service.log.warn({ ...subject, cause: causeOf(error) }, "listing failed");
        await sleep(delay, null, { ref: false });
      }
    }
  }
}
