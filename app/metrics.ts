import { Counter, Gauge, Histogram, Registry } from "prom-client";
import type { Meter } from "../core/adapters/github/meter.js";
import type { Judgement } from "../core/context/host.js";
import type { Budget } from "./budget.js";
import type { Queue, Task } from "./dispatcher.js";

/** No label names a repository or a person, so `/metrics` reveals neither. */
export class Metrics {
  readonly registry = new Registry();
  private readonly webhooks = this.counter("webhooks", "Webhooks received", ["event"]);
  private readonly jobs = this.counter("jobs", "Jobs run", ["kind", "outcome"]);
  private readonly verdicts = this.counter("verdicts", "Verdicts reached, changed or not", ["gate", "state"]);
  private readonly timeToVerdict = new Histogram({
    name: "teamgate_time_to_verdict_seconds",
    help: "From a webhook's arrival to the end of the job that published its verdicts",
    buckets: [0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 1800],
    registers: [this.registry],
  });

  constructor(queue: Queue, budgets: ReadonlyMap<number, Budget>) {
    const registers = [this.registry];
    new Gauge({
      name: "teamgate_queue_depth",
      help: "Jobs waiting or running; with Redis, on all replicas",
      registers,
      async collect() {
        this.set(await queue.depth().catch(() => Number.NaN));
      },
    });

    const eachInstallation = (read: (meter: Meter) => number | undefined) =>
      function (this: Gauge | Counter): void {
        this.reset();
        for (const [installation, { meter }] of budgets) {
          const value = read(meter);
          if (value !== undefined) this.inc({ installation }, value);
        }
      };
    const common = { labelNames: ["installation"], registers };
    new Gauge({
      ...common,
      name: "teamgate_api_budget_remaining",
      help: "Calls left this hour, as GitHub last said",
      collect: eachInstallation(({ quota }) => quota?.remaining),
    });
    new Gauge({
      ...common,
      name: "teamgate_api_budget_limit",
      help: "Calls allowed in an hour",
      collect: eachInstallation(({ quota }) => quota?.limit),
    });
    new Counter({
      ...common,
      name: "teamgate_api_calls_total",
      help: "Calls that GitHub did not answer with 304",
      collect: eachInstallation(({ spent }) => spent),
    });
  }

  received(event: string): void {
    this.webhooks.inc({ event });
  }

  done({ job, receivedAt }: Task, judgement: Judgement | null): void {
    this.jobs.inc({ kind: job.kind, outcome: "done" });
    for (const { gate, state } of judgement?.verdicts ?? []) this.verdicts.inc({ gate, state });
    if (judgement && receivedAt) this.timeToVerdict.observe(Math.max(Date.now() - receivedAt, 0) / 1000);
  }

  failed({ job }: Task): void {
    this.jobs.inc({ kind: job.kind, outcome: "failed" });
  }

  private counter(name: string, help: string, labelNames: string[]): Counter {
    return new Counter({ name: `teamgate_${name}_total`, help, labelNames, registers: [this.registry] });
  }
}
