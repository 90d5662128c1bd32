import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "../core/adapters/github/api.js";
import { installationsOf, repositoriesOf } from "../core/adapters/github/installed.js";
import type { Job } from "../core/context/job.js";
import { causeOf } from "./log.js";
import { RETRY_DELAYS_MS } from "./reminders.js";
import type { AppServices } from "./run-task.js";

export const RESYNC: Job = { kind: "resync", background: true };

/** Lists the repositories that the App is installed on, and enqueues a job for each. */
export class Scheduler {
  private readonly listings = new Map<string, Promise<void>>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly services: AppServices) {}

  /** Resyncs now and then periodically. With several replicas, only the first whose timer fires does it. */
  start(everyMs: number): void {
    const window = { name: "resync", ms: Math.floor(everyMs * 0.9), limit: 1 };
    const tick = async (): Promise<void> => {
      if ((await this.services.store.spend(window, 1).catch(() => 1)) === 0) await this.resyncAll();
    };
    void this.resyncAll();
    this.timer = setInterval(() => void tick(), everyMs);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** Resolves when every listing under way has ended. */
  async idle(): Promise<void> {
    while (this.listings.size > 0) await Promise.all(this.listings.values());
  }

  /** Installations are listed separately, so a slow or broken one delays no other. */
  resyncAll(): Promise<void> {
    return this.once("installations", {}, async () => {
      for (const { id } of await installationsOf(await this.services.installations.app()))
        void this.enqueueInEachRepo(id, RESYNC);
    });
  }

  enqueueInEachRepo(installation: number, job: Job): Promise<void> {
    return this.once(`${installation} ${job.kind}`, { installation }, async () => {
      const { installations, queue } = this.services;
      for (const { name, mayBeEmpty } of await repositoriesOf(
        await installations.apiOf(installation, `${installation}`, "resync"),
      )) {
        if (!mayBeEmpty || (await hasBranches(await installations.apiOf(installation, name, "resync"))))
          await queue.add({ installation, repository: name, job });
      }
    });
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
        this.services.log.warn({ ...subject, cause: causeOf(error) }, "listing failed");
        await sleep(delay, null, { ref: false });
      }
    }
  }
}

/** Reading an empty repository's refs returns 409, which costs quota. Listing its branches can return a free 304. */
function hasBranches(api: Api): Promise<boolean> {
  const asked = api.fresh(
    "has branches",
    (where) => api.rest.repos.listBranches({ ...where, per_page: 1 }),
    (branches) => branches.length > 0,
  );
  // On an error, enqueue the job anyway: it will report the problem.
  return asked.catch(() => true);
}
