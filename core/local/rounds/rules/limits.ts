import { intervalOf, LIGHT_CHECK_BUDGET, millisecondsOf, type Settings } from "../../../policy/settings.js";

/** A round's durations, in milliseconds. */
export interface Limits {
  batch: number;
  lightCheck: number;
  ack: number;
  seatIdle: number;
  unknown: number;
  lead: number;
  owner: number;
  pushGate: number;
  hourly: number;
  ci: number;
  /** How often a waiting command looks at the record. */
  poll: number;
}

export function limitsOf({ policies, round }: Settings): Limits {
  const whole = (duration: string): number => Math.round(millisecondsOf(duration));
  const timers = {
    ack: whole(policies["ack-timeout"]),
    seatIdle: whole(policies["seat-idle"]),
    unknown: whole(policies["unknown-threshold"]),
    lead: whole(policies["idle-to-lead"]),
    owner: whole(policies["idle-to-owner"]),
  };
  return {
    ...timers,
    batch: whole(policies["batch-interval"]),
    lightCheck: whole(policies["light-check"].budget ?? LIGHT_CHECK_BUDGET),
    pushGate: whole(policies["push-gate-budget"]),
    hourly: intervalOf(policies["hourly-suite"]),
    ci: whole(round["ci-timeout"] ?? "30m"),
    poll: Math.max(50, Math.min(1000, ...Object.values(timers).map((timer) => timer / 4))),
  };
}

export function describeDuration(ms: number): string {
  if (ms < 1000) return `${ms} ms`;
  if (ms < 120_000) return `${Number((ms / 1000).toFixed(1))} s`;
  return `${Number((ms / 60_000).toFixed(1))} min`;
}
