import { posix } from "node:path";
import { groupBy } from "../../../base/lists.js";

/** Languages whose runners report a module or a class, with dots, where others report a path. */
const DOTTED_SOURCE = /\.(?:py|java|kt|scala|groovy|rb|php|cs)$/;

/** Finds the file for a name such as `tests.test_cart.TestTotal`. Null unless exactly one file fits. */
export function dottedNames(files: Iterable<string>): (name: string) => string | null {
  const sources = [...files].filter((file) => DOTTED_SOURCE.test(file));
  const byModule = groupBy(sources, (file) => posix.parse(file).name);
  return (name) => {
    // Node's runner gives every test this class name.
    if (name === "test") return null;
    const parts = name.replace(/\$.*/s, "").split(/[./]/);
    for (let length = parts.length; length > 0; length -= 1) {
      const stem = parts.slice(0, length).join("/");
      const fitting = (byModule.get(parts[length - 1] ?? "") ?? []).filter((file) =>
        `/${file.replace(DOTTED_SOURCE, "")}`.endsWith(`/${stem}`),
      );
      const exact = fitting.find((file) => file.replace(DOTTED_SOURCE, "") === stem);
      if (fitting.length > 0) return exact ?? (fitting.length === 1 ? (fitting[0] ?? null) : null);
    }
    return null;
  };
}

/** The files that a runner's output names on a line that reports a failure. */
export function filesFailingIn(output: string, files: readonly string[]): string[] {
  const failures = output.split("\n").filter((line) => /FAIL|not ok|[✖×✗]/.test(line));
  return files.filter((file) => failures.some((line) => line.includes(file)));
}
