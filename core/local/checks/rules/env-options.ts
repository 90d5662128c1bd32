import { Failure } from "../../../base/failure.js";
import type { Limits } from "../../selection/capped.js";

const SLOT_TRY_MS = 20_000;
/** A longer delay overflows Node's timers, which then fire at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Options read from environment variables. An empty variable counts as unset. */
export interface EnvOptions extends Limits {
  base: string | null;
  /** The integration branches, the main one first. Null means use the settings. */
  integration: string[] | null;
  notes: string | null;
  privatePatterns: string | null;
  lightLimitMs: number;
  queuesSweeps: boolean;
  hourlyIntervalMs: number;
  hourlyRef: string | null;
  slotWaitMs: number;
}

export function envOptionsOf(env: Readonly<Record<string, string | undefined>>): EnvOptions {
  const text = (name: string): string | null => env[name]?.trim() || null;
  const number = (name: string, otherwise: number, wanted: string, form: RegExp): number => {
    const typed = text(name);
    if (typed === null) return otherwise;
    if (form.test(typed)) return Number(typed);
    throw new Failure(
      "invocation",
      `${name} is "${typed}", which is not ${wanted}`,
      `correct it, or unset it to use the default of ${otherwise}`,
    );
  };
  const count = (name: string, otherwise: number): number => number(name, otherwise, "a whole number", /^\d+$/);
  const time = (name: string, otherwise: number, unitMs: number): number =>
    Math.min(
      Math.ceil(number(name, otherwise, "a number above 0", /^(?=.*[1-9])\d*\.?\d+$/) * unitMs),
      LONGEST_TIMER_MS,
    );
  return {
    hubImporters: count("HUB_IMPORTERS", 10),
    depth1Max: count("DEPTH1_MAX", 60),
    base: text("GATE_BASE"),
    integration: text("GATE_INTEGRATION")?.split(/\s+/) ?? null,
    notes: text("GATE_NOTES"),
    privatePatterns: text("GATE_PRIVATE_PATTERNS"),
    lightLimitMs: time("LIGHT_CHECK_MAX_MIN", 10, 60_000),
    queuesSweeps: number("LIGHT_NO_HUB_SWEEP", 0, "0 or 1", /^[01]$/) === 0,
    hourlyIntervalMs: time("HOURLY_INTERVAL", 3600, 1000),
    hourlyRef: text("HOURLY_INTEGRATION_REF"),
    slotWaitMs: count("HUB_SWEEP_SLOT_TRIES", 90) * SLOT_TRY_MS,
  };
}
