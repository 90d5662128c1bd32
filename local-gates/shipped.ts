import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

export function packageRoot(): string {
  // The search starts above the given path, and so skips the package.json in dist/cli.
  return dirname(createRequire(import.meta.dirname).resolve("teamgate/package.json"));
}

/** A file of the installed package, such as `app.yml`. */
export function readShipped(path: string): Promise<string> {
  return readFile(join(packageRoot(), path), "utf8");
}

export const SHIPPED_WORKFLOW = "action/workflows/teamgate.yml";
export const SHIPPED_SCHEDULE = "action/workflows/teamgate-schedule.yml";
export const SHIPPED_RELAY = "action/workflows/teamgate-relay.yml";
