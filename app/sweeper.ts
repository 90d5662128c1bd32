import { setTimeout as sleep } from "node:timers/promises";
import type { Api } from "../core/adapters/github/api.js";
import { installationsOf, repositoriesOf } from "../core/adapters/github/installed.js";
import type { Job } from "../core/context/job.js";
import { causeOf } from "./log.js";
import { RETRY_DELAYS_MS } from "./reminders.js";
import type { AppServices } from "./run-task.js";

export const RESYNC: Job = { kind: "resync", background: true };

/** Finds the repositories that the App is installed on, and prompts a job in each. */
export class Sweeper {
  private readonly sweeps = new Map<string, Promise<void>>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly shop: AppServices) {}

  /** Resyncs now, and then on the timer. Of several replicas, the first whose timer fires takes that turn. */
  start(everyMs: number): void {
    const turn = { name: "resync", ms: Math.floor(everyMs * 0.9), limit: 1 };
    const tick = async (): Promise<void> => {
      if ((await this.shop.store.spend(turn, 1).catch(() => 1)) === 0) await this.everywhere();
    };
    void this.everywhere();
    this.timer = setInterval(() => void tick(), everyMs);
  }

  stop(): void {
    clearInterval(this.timer);
  }

  /** Resolves when every listing under way has ended. */
  async idle(): Promise<void> {
    while (this.sweeps.size > 0) await Promise.all(this.sweeps.values());
  }

  /** Each installation is listed by itself, so one that is slow or broken holds up no other. */
  everywhere(): Promise<void> {
    return this.once("installations", {}, async () => {
      for (const { id } of await installationsOf(await this.shop.installations.app())) void this.within(id, RESYNC);
    });
  }

  within(installation: number, job: Job): Promise<void> {
    return this.once(`${installation} ${job.kind}`, { installation }, async () => {
      const { installations, queue } = this.shop;
      for (const { name, mayBeEmpty } of await repositoriesOf(
        await installations.apiOf(installation, `${installation}`, "survey"),
      )) {
        if (!mayBeEmpty || (await hasBranches(await installations.apiOf(installation, name, "survey"))))
          await queue.add({ installation, repository: name, job });
      }
    });
  }

  /** A sweep that is still waiting out a rate limit is not started again. */
  private once(key: string, subject: object, sweep: () => Promise<void>): Promise<void> {
    const running = this.sweeps.get(key) ?? this.retrying(subject, sweep).finally(() => this.sweeps.delete(key));
    this.sweeps.set(key, running);
    return running;
  }

  private async retrying(subject: object, sweep: () => Promise<void>): Promise<void> {
    for (const delay of [...RETRY_DELAYS_MS.slice(0, 3), 0]) {
      try {
        return await sweep();
      } catch (error) {
        this.shop.log.warn({ ...subject, cause: causeOf(error) }, "listing failed");
        await sleep(delay, null, { ref: false });
      }
    }
  }
}

/** An empty repository answers 409 for its refs, which is never free. Its list of branches can be "unchanged". */
function hasBranches(api: Api): Promise<boolean> {
  const asked = api.fresh(
    "has branches",
    (where) => api.rest.repos.listBranches({ ...where, per_page: 1 }),
    (branches) => branches.length > 0,
  );
  // The repository's own job reports what is wrong with it, and the others go on.
  return asked.catch(() => true);
}
