import picomatch from "picomatch";
import { dig } from "../../base/documents/conform.js";
import type { Settings } from "../../policy/settings.js";
import { foldersAbove, manifestOf } from "./packages.js";

/** npm appends arguments to a script. One that does not end with a test runner might ignore them and test nothing. */
const ENDS_WITH_RUNNER = /(?:^|[\s/])(?:vitest|jest(?:\.js)?|mocha|ava|tap|--test|bun test)(?:\s[^&|;#]*)?$/;

export interface TestGroup {
  /** Where the command runs. The top is ".". */
  folder: string;
  /** Undefined if neither the package nor `gates.test` gives one. */
  command: string | undefined;
  files: string[];
}

/** Sorts test files by the package whose command runs them. */
export function groupByPackage(
  files: readonly string[],
  gates: Settings["gates"],
  read: (path: string) => string | null,
): TestGroup[] {
  const given = Object.entries(gates.packages ?? {}).map(([glob, command]) => ({
    matches: picomatch(glob.replace(/^\.?\/(?=.)|(?<=.)\/$/g, ""), { dot: true }),
    command,
  }));
  const usesScripts = !gates.packages && (gates.selection === "complete" || gates.test === undefined);
  const commandIn = (folder: string): string | undefined => {
    if (!usesScripts) return given.find(({ matches }) => matches(folder))?.command;
    const script = dig(manifestOf(read(`${folder}/package.json`)), "scripts", "test");
    return typeof script === "string" && ENDS_WITH_RUNNER.test(script) ? "npm test -- {files}" : undefined;
  };

  const groups = new Map<string, TestGroup>();
  for (const file of files) {
    const folder = foldersAbove(file).find((above) => groups.has(above) || commandIn(above)) ?? ".";
    const group = groups.get(folder) ?? { folder, command: folder === "." ? gates.test : commandIn(folder), files: [] };
    group.files.push(file);
    groups.set(folder, group);
  }
  return [...groups.values()];
}
