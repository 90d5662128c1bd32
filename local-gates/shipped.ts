import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

export function packageRoot(): string {
  // The search starts above the given path, and so skips the package.json in dist/cli.
  return dirname(createRequire(import.meta.dirname).resolve("teamgate/package.json"));
}

/** A file of the installed package, such as `app.yml`. */
export function readShipped(path: string): string {
  return readFileSync(join(packageRoot(), path), "utf8");
}

export function shippedWorkflows(): Record<"main" | "relay" | "schedule", string> {
  const read = (name: string): string => readShipped(`action/workflows/${name}.yml`);
  return { main: read("teamgate"), relay: read("teamgate-relay"), schedule: read("teamgate-schedule") };
}
