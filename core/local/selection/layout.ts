import picomatch from "picomatch";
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

type Matcher = (path: string) => boolean;

/** Classifies a project's paths as sources, tests, docs and so on. */
export interface Layout {
  isComplete: boolean;
  isSource: Matcher;
  /** The tests among these files. */
  testsIn(files: Iterable<string>, read: (path: string) => string | null): Set<string>;
  isAlways: Matcher;
  isHeavy: Matcher;
  isDocs: Matcher;
  isDocsTest: Matcher;
  isExitScript: Matcher;
  exitTest: string;
  exitContract: string;
  /** `tests` is null for a path that needs none. */
  map: { covers: Matcher; tests: Matcher | "suite" | null }[];
  suiteForUnaccounted: boolean;
  hasSuite: boolean;
}

export function layoutOf(gates: Settings["gates"]): Layout {
  const isComplete = gates.selection === "complete";
  const given = { ...DEFAULT_LAYOUT, ...(isComplete && COMPLETE_LAYOUT), ...gates };
  const isTest = matcherOf(given.tests);
  const inSources = matcherOf(given.sources);
  const mayBeTest = (path: string): boolean =>
    isComplete && !gates.tests && MAYBE_TEST.test(path) && !FIXTURE.test(path) && !OTHER_KIND.test(path);
  return {
    isComplete,
    isSource: (path) => inSources(path) && !isTest(path),
    testsIn: (files, read) =>
      new Set([...files].filter((path) => isTest(path) || (mayBeTest(path) && DECLARES_TEST.test(read(path) ?? "")))),
    isAlways: matcherOf(given.always),
    isHeavy: matcherOf(given.heavy),
    isDocs: matcherOf(given.docs),
    isDocsTest: matcherOf(given["docs-tests"]),
    isExitScript: matcherOf(given["exit-scripts"]),
    exitTest: plain(given["exit-test"]),
    exitContract: plain(given["exit-contract"]),
    map: Object.entries(gates.map ?? {}).map(([glob, tests = []]) => ({
      covers: matcherOf([glob]),
      tests: typeof tests === "string" ? "suite" : tests.length > 0 ? matcherOf(tests) : null,
    })),
    suiteForUnaccounted: given.unaccounted === "suite",
    hasSuite: gates.suite !== undefined,
  };
}

/**
 * A glob that starts with `!` excludes paths. It is matched separately, since picomatch would match every other path.
 */
function matcherOf(globs: readonly string[]): Matcher {
  const anyOf = (some: string[]): Matcher => picomatch(some.map(plain), { dot: true, flags: "s" });
  const wanted = anyOf(globs.filter((glob) => !glob.startsWith("!")));
  const unwanted = anyOf(globs.flatMap((glob) => (/^!./.test(glob) ? [glob.slice(1)] : [])));
  return (path) => wanted(path) && !unwanted(path);
}

function plain(glob: string): string {
  return glob.replace(/^\.?\/(?=.)/, "").replace(/\/$/, "/**");
}
