import { matcherOf } from "../../base/globs.js";
import type { Settings } from "../../policy/settings.js";
import { FIXTURE } from "./packages.js";

const CODE = "{ts,tsx,mts,cts,js,jsx,mjs,cjs}";

export const DEFAULT_LAYOUT = {
  selection: "capped",
  sources: [`src/**/*.${CODE}`],
  tests: [`**/*.test.${CODE}`],
  always: ["test/cli-smoke.test.ts"],
  heavy: ["test/broker.test.ts"],
  docs: ["docs/**", "README.md", "npm-readme.md", "src/commands/**"],
  "docs-tests": ["test/docs.test.ts", "test/next.test.ts", "test/docs/*.test.ts"],
  "exit-test": "test/exit-codes.test.ts",
  "exit-contract": "contract/exit-codes.json",
  "exit-scripts": ["scripts/exit-codes.ts", "scripts/contract.ts"],
  map: {},
  unaccounted: "warn",
} satisfies Settings["gates"];

/** The defaults under `selection: complete`, which name no particular file. */
const COMPLETE_LAYOUT = {
  sources: [`**/*.${CODE}`, "**/*.{vue,svelte}"],
  tests: [`**/*.{test,spec}.${CODE}`],
  always: [],
  heavy: [],
  docs: [],
  "docs-tests": [],
  "exit-test": "",
  "exit-contract": "",
  "exit-scripts": [],
} satisfies Settings["gates"];

/** Helpers have these names too, so such a file is a test only when it declares one. */
const MAYBE_TEST =
  /(?:(?:^|\/)(?:__tests__|tests?|spec)\/.*|(?:^|[/_-])(?:test|spec)|(?:^|\/)test-[^/]*)\.[cm]?[jt]sx?$/s;
/** Type tests and benchmarks look like tests, but a runner refuses them unless it is given an option. */
const OTHER_KIND = /\.(?:d|test-d|spec-d|bench)\.\w+$/;
const DECLARES_TEST = /^\uFEFF?(?:await )?(?:describe|suite|it|test)(?:\.(?!extend\b)\w+)*\s*[(`]/m;

type Gates = Settings["gates"];
type Matcher = (path: string) => boolean;

/** Classifies a project's paths as sources, tests and so on. */
export interface Layout {
  /** The settings, with their defaults. */
  gates: Gates & Required<Pick<Gates, keyof typeof DEFAULT_LAYOUT>>;
  isComplete: boolean;
  isSource: Matcher;
  /** The tests among these files. */
  testsIn(files: Iterable<string>, read: (path: string) => string | null): Set<string>;
  isHeavy: Matcher;
  /** Under `selection: capped`, heavy tests and the exit-code test have rules of their own. */
  isOrdinary: Matcher;
  isExitScript: Matcher;
  exitTest: string;
  exitContract: string;
}

export function layoutOf(given: Gates): Layout {
  const isComplete = given.selection === "complete";
  const gates = { ...DEFAULT_LAYOUT, ...(isComplete && COMPLETE_LAYOUT), ...given };
  const [isTest, inSources, isHeavy] = [matcherOf(gates.tests), matcherOf(gates.sources), matcherOf(gates.heavy)];
  const mayBeTest = (path: string): boolean =>
    isComplete && !given.tests && MAYBE_TEST.test(path) && !FIXTURE.test(path) && !OTHER_KIND.test(path);
  const exitTest = fromTop(gates["exit-test"]);
  return {
    gates,
    isComplete,
    isSource: (path) => inSources(path) && !isTest(path),
    testsIn: (files, read) =>
      new Set([...files].filter((path) => isTest(path) || (mayBeTest(path) && DECLARES_TEST.test(read(path) ?? "")))),
    isHeavy,
    isOrdinary: (test) => isComplete || (test !== exitTest && !isHeavy(test)),
    isExitScript: matcherOf(gates["exit-scripts"]),
    exitTest,
    exitContract: fromTop(gates["exit-contract"]),
  };
}

function fromTop(path: string): string {
  return path.replace(/^\.?\//, "");
}
