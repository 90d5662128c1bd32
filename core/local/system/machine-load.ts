import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { cpus, loadavg } from "node:os";
import { promisify } from "node:util";
import { Failure } from "../../base/failure.js";

/** How busy a machine is. The limits on that have the same fields. */
export interface Load {
  /** The one-minute load average over the number of cores. */
  perCore: number;
  freeMemoryPercent: number;
  swapPercent: number;
}

export async function readLoad(): Promise<Load> {
  // The load average is the whole machine's, so it is shared among all its cores, not only those we may use.
  const perCore = (loadavg()[0] ?? 0) / Math.max(cpus().length, 1);
  return { perCore, ...(await (process.platform === "darwin" ? macMemory() : linuxMemory())) };
}

async function linuxMemory(): Promise<Omit<Load, "perCore">> {
  const field = fieldsOf(await readFile("/proc/meminfo", "utf8"));
  return {
    freeMemoryPercent: percent(field("MemAvailable"), field("MemTotal")),
    swapPercent: percent(field("SwapTotal") - field("SwapFree"), field("SwapTotal")),
  };
}

/** `os.freemem()` leaves out the cache there, and is near zero on an idle Mac. */
async function macMemory(): Promise<Omit<Load, "perCore">> {
  const asked = ["kern.memorystatus_level", "vm.swapusage"];
  const field = fieldsOf((await promisify(execFile)("/usr/sbin/sysctl", asked, { env: { LC_ALL: "C" } })).stdout);
  return { freeMemoryPercent: field("memorystatus_level"), swapPercent: percent(field("used"), field("total")) };
}

function fieldsOf(text: string): (name: string) => number {
  return (name) => {
    const digits = new RegExp(String.raw`\b${name} ?[:=]\s*([\d.]+)`).exec(text)?.[1];
    if (!digits) throw new Failure("threw", `this system does not report ${name}`);
    return Number(digits);
  };
}

function percent(part: number, whole: number): number {
  return whole === 0 ? 0 : (100 * part) / whole;
}
