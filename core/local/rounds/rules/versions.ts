import compare from "semver/functions/compare.js";
import valid from "semver/functions/valid.js";
import { Failure } from "../../../base/failure.js";

const VERSION = /(?<![\d.])\d+\.\d+\.\d+(?:-[\da-z-]+(?:\.[\da-z-]+)*)?/i;

export function requireVersion(typed: string): void {
  if (valid(typed) === null || typed !== typed.trim())
    throw new Failure("invocation", `"${typed}" is not a version`, "give a version such as 1.2.3");
}

/** The first version in a command's output, such as `acme v1.2.3 (linux)`. */
export function versionIn(output: string): string | null {
  return valid(VERSION.exec(output)?.[0]);
}

export function directionOf(running: string | null, wanted: string): "forward" | "same" | "back" {
  const order = running === null ? 1 : compare(wanted, running);
  return order === 0 ? "same" : order > 0 ? "forward" : "back";
}
