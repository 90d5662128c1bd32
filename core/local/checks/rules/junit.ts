import { XMLParser } from "fast-xml-parser";
import { isRecord } from "../../../base/documents/conform.js";

export interface TestCase {
  /** Null when the report names no file, as with Node 20's test runner. */
  file: string | null;
  /** Its class and name, which every attempt at one test shares. */
  name: string;
  /** The report itself marks it as having passed on a retry, as Surefire's does. */
  isFlaky: boolean;
  outcome: "pass" | "fail" | "skip" | "error";
  seconds: number;
  assertions: number;
}

/** Matches a path or a JavaScript file name, but not a module name such as `tests.test_cart`. */
const FILE_LIKE = /^\S+\/\S+\.\w+$|^\S+\.[cm]?[jt]sx?$/;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "@",
  // Only file names are decoded, below, so a report cannot define entities of its own.
  processEntities: false,
  stopNodes: ["*.failure", "*.error", "*.system-out", "*.system-err"],
});

/**
 * The test cases of a JUnit report, or null if the text is not one. Runners put the file name in different attributes,
 * so `fileNamed` is tried on each. `fileOfClass` is the fallback.
 */
export function readJunit(
  xml: string,
  fileNamed: (name: string) => string | null,
  fileOfClass: (name: string) => string | null = () => null,
): TestCase[] | null {
  const casesIn = (node: Record<string, unknown>, outer: string[]): TestCase[] => [
    ...children(node, "testcase").map((testCase) => {
      const names = [...attributes(testCase, "file"), ...attributes(testCase, "classname"), ...outer];
      const [known] = [...names, ...attributes(testCase, "name")].flatMap((name) => fileNamed(name) ?? []);
      const label = [...attributes(testCase, "classname"), ...attributes(testCase, "name")];
      // pytest gives a module that fails to load as a name, with no class.
      const file =
        known ??
        attributes(testCase, "file")[0] ??
        fileOfClass(label[0] ?? "") ??
        names.find((name) => FILE_LIKE.test(name)) ??
        null;
      const isFlaky = "flakyFailure" in testCase || "flakyError" in testCase;
      const [seconds, assertions] = [Number(testCase["@time"]) || 0, Number(testCase["@assertions"]) || 0];
      return { file, name: label.join(" "), isFlaky, outcome: outcomeOf(testCase), seconds, assertions };
    }),
    ...[...children(node, "testsuites"), ...children(node, "testsuite")].flatMap((suite) =>
      casesIn(suite, [...attributes(suite, "file"), ...attributes(suite, "name"), ...outer]),
    ),
  ];
  try {
    const document: unknown = parser.parse(xml, true);
    return isRecord(document) && ("testsuites" in document || "testsuite" in document) ? casesIn(document, []) : null;
  } catch {
    return null;
  }
}

function outcomeOf(testCase: Record<string, unknown>): TestCase["outcome"] {
  // Node's runner reports a failing `todo` test as both skipped and failed, and still exits 0.
  if ("skipped" in testCase) return "skip";
  if ("failure" in testCase) return "fail";
  return "error" in testCase ? "error" : "pass";
}

function children(node: Record<string, unknown>, name: string): Record<string, unknown>[] {
  return [node[name]].flat().filter(isRecord);
}

function attributes(node: Record<string, unknown>, name: string): string[] {
  const value = node[`@${name}`];
  if (typeof value !== "string" || value === "") return [];
  const decoded = value.replace(/&(?:#(x[0-9a-f]{1,5}|\d{1,6})|(\w+));/gi, (whole, code?: string, entity = "") =>
    code ? String.fromCodePoint(Number(code.replace(/^x/i, "0x"))) : (ENTITIES[entity] ?? whole),
  );
  return [decoded];
}
