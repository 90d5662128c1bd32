import type { Clock } from "../model/clock.js";
import { refuse } from "../model/refusal.js";
import type { Actor } from "../model/state.js";

const DOCUMENTED = {
  installation: 5000,
  workflow: 1000,
  user: 5000,
  app: 5000,
  anonymous: 60,
  pointsPerMinute: 900,
  graphqlPointsPerMinute: 2000,
  contentPerMinute: 80,
  contentPerHour: 500,
  concurrent: 100,
};
export type Limits = typeof DOCUMENTED;
/** REST and GraphQL each have a budget of the same size. */
type Resource = "core" | "graphql";
/** `points` come out of the hourly budget. `created` items count towards the limits on content. */
export type Cost = { resource: Resource; points: number; writes: boolean; created: number };
type Window = { used: number; reset: number };

/** Counts every caller's use, and refuses only when the limits are switched on. */
export class RateLimits {
  #clock: Clock;
  #windows = new Map<string, Window>();
  #open = new Map<string | undefined, number>();
  enforced: boolean;
  limits: Limits;

  constructor(clock: Clock, option: boolean | Partial<Limits> = false) {
    this.#clock = clock;
    this.enforced = option !== false;
    this.limits = { ...DOCUMENTED, ...(typeof option === "object" ? option : {}) };
  }

  #window(by: Actor, name: string, seconds: number) {
    const [key, now] = [`${by.budget} ${name}`, this.#clock.seconds()];
    const known = this.#windows.get(key);
    const window = known && known.reset > now ? known : { used: 0, reset: now + seconds };
    this.#windows.set(key, window);
    return window;
  }

  primary(by: Actor, resource: Resource = "core") {
    const [{ used, reset }, limit] = [this.#window(by, resource, 3600), this.limits[by.kind]];
    return { limit, used, reset, remaining: this.enforced ? Math.max(0, limit - used) : limit };
  }

  /** Counts a request as under way until the function returned is called. */
  enter(by: Actor) {
    const add = (step: number) => void this.#open.set(by.budget, (this.#open.get(by.budget) ?? 0) + step);
    add(1);
    return () => add(-1);
  }

  admit(by: Actor, { resource, writes, created }: Cost) {
    if (!this.enforced) return;
    // GraphQL says so with status 200.
    if (this.primary(by, resource).remaining === 0)
      refuse(resource === "core" ? 403 : 200, `API rate limit exceeded for ${by.budget}.`);
    const slowDown = (seconds: number) =>
      refuse(403, "You have exceeded a secondary rate limit.", { "retry-after": `${seconds}` });
    if ((this.#open.get(by.budget) ?? 0) > this.limits.concurrent) slowDown(60);
    const content = by.kind === "app" ? 0 : created;
    const points = resource === "core" ? this.limits.pointsPerMinute : this.limits.graphqlPointsPerMinute;
    const charges = [
      { window: this.#window(by, `${resource}/minute`, 60), cost: writes ? 5 : 1, most: points },
      { window: this.#window(by, "content/minute", 60), cost: content, most: this.limits.contentPerMinute },
      { window: this.#window(by, "content/hour", 3600), cost: content, most: this.limits.contentPerHour },
    ];
    for (const { window, cost, most } of charges)
      if (window.used + cost > most) slowDown(window.reset - this.#clock.seconds());
    for (const { window, cost } of charges) window.used += cost;
  }

  spend(by: Actor, { resource = "core", points = 1 }: Partial<Cost> = {}) {
    this.#window(by, resource, 3600).used += points;
  }

  headers(by: Actor, resource: Resource) {
    const values = Object.entries({ ...this.primary(by, resource), resource });
    return Object.fromEntries(values.map(([name, value]) => [`x-ratelimit-${name}`, `${value}`]));
  }
}
