import { expect, it } from "vitest";
import { readFindingsFile } from "../../../../core/gates/review/rules/findings-file.js";

const read = (run) => readFindingsFile({ path: "found", text: JSON.stringify({ runs: [run] }), root: "/work" }, String);
const tool = {
  driver: {
    globalMessageStrings: { slow: { text: "{0} is slow" } },
    rules: [
      {
        id: "R1",
        shortDescription: { text: "Unused variable" },
        messageStrings: { unused: { text: "{0} is never read" } },
      },
    ],
  },
  extensions: [{ rules: [{ id: "X1", defaultConfiguration: { level: "error" } }] }],
};

it.each([
  [{ id: "unused", arguments: ["total"] }, "total is never read"],
  [{ id: "slow", arguments: ["sort"] }, "sort is slow"],
  [{ id: "missing", arguments: ["total"] }, "missing total"],
  [{ text: "{1} shadows {{{0}}}", arguments: ["a", "{0}"] }, "{0} shadows {a}"],
  [{ text: "Escape {{name}}" }, "Escape {{name}}"],
  [{ text: "Uses [a\\[0\\]](1), see [the guide](https://example.com/a)" }, "Uses a[0], see the guide"],
  [{ text: "Calls rows[i](0)" }, "Calls rows[i](0)"],
  [{ text: "" }, "Unused variable"],
])("gives the message %j the title %s", (message, title) => {
  expect(read({ tool, results: [{ ruleIndex: 0, message }] }).inputs).toMatchObject([{ title }]);
});

it("takes the level of a rule given by its index in an extension", () => {
  const results = [{ rule: { index: 0, toolComponent: { index: 0 } }, message: { text: "One" } }];
  expect(read({ tool, results }).inputs).toMatchObject([{ severity: "blocking", body: "Rule: X1" }]);
});

it.each([
  [{ index: 0 }, "src/a.ts"],
  [{ index: 7 }, null],
  [{ uri: "b.ts", uriBaseId: "SRC" }, "src/b.ts"],
  [{ uri: "c.ts", uriBaseId: "WEB" }, "web/c.ts"],
  [{ uri: "d.ts", uriBaseId: "%SRCROOT%" }, "d.ts"],
])("gives the location %j the path %s", (artifactLocation, path) => {
  const run = {
    artifacts: [{ location: { uri: "a.ts", uriBaseId: "SRC" } }],
    originalUriBaseIds: {
      ROOT: { uri: "file:///elsewhere/" },
      SRC: { uri: "src/", uriBaseId: "ROOT" },
      WEB: { uri: "file:///work/web/" },
    },
    results: [{ message: { text: "One" }, locations: [{ physicalLocation: { artifactLocation } }] }],
  };
  expect(read(run).inputs).toMatchObject([{ path }]);
});

it.each([
  ["toolExecutionNotifications", "error", [expect.stringContaining("not a clean review")]],
  ["toolConfigurationNotifications", "error", [expect.stringContaining("not a clean review")]],
  ["toolExecutionNotifications", "warning", []],
])("judges a run with no results and %s of level %s", (list, level, problems) => {
  const invocations = [{ executionSuccessful: true, [list]: [{ level }] }];
  expect(read({ invocations, results: [] }).problems).toEqual(problems);
});
