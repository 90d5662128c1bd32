import { describe, expect, it } from "vitest";
import { ImportGraph } from "../../../../core/local/selection/import-graph.js";
import { DEFAULT_LAYOUT, layoutOf } from "../../../../core/local/selection/layout.js";
import { runnerFilesIn } from "../../../../core/local/selection/runner-files.js";
import { select } from "../../../../core/local/selection/select.js";
import { schema } from "../../../../schema/generated/settings.js";

/** `tree` gives each file with the files it imports. */
function run(tree, changed, { gates = {}, exitIds = [], ...limits } = {}) {
  const layout = layoutOf(gates);
  const graph = new ImportGraph(new Set(Object.keys(tree)), (_, path) => [path]);
  for (const [file, imports] of Object.entries(tree)) graph.add(file, imports);
  const tests = layout.testsIn(Object.keys(tree), () => "");
  const runnerFiles = runnerFilesIn([], () => null);
  const result = select({ changed, tests, graph, runnerFiles, exitIds }, layout, {
    hubImporters: 10,
    depth1Max: 60,
    ...limits,
  });
  const lines = (choices) => choices.map(({ file, reason }) => `${file}: ${reason}`);
  return {
    ...result,
    selected: lines(result.selected),
    deferred: lines(result.deferred),
    hourly: lines(result.hourly),
  };
}

const testsOf = (module, count, name = "t") =>
  Object.fromEntries(Array.from({ length: count }, (_, n) => [`test/${name}${100 + n}.test.ts`, [module]]));

const CHAIN = { "src/a.ts": [], "src/b.ts": ["src/a.ts"], "src/c.ts": ["src/b.ts"], "src/d.ts": ["src/c.ts"] };

it("applies the rules in order, and the first reason wins", () => {
  const tree = {
    ...CHAIN,
    "test/docs.test.ts": [],
    "test/docs/page.test.ts": [],
    "test/exit-codes.test.ts": ["src/a.ts"],
    "test/d.test.ts": ["src/d.ts"],
    "test/c.test.ts": [],
    "test/b.test.ts": [],
    "test/uses-a.test.ts": ["src/a.ts"],
    "test/edited.test.ts": ["src/a.ts"],
    "test/cli-smoke.test.ts": ["src/a.ts"],
  };
  expect(run(tree, ["src/a.ts", "README.md", "test/edited.test.ts"], { exitIds: ["a.b"] }).selected).toEqual([
    "test/cli-smoke.test.ts: always",
    "test/edited.test.ts: touched",
    "test/uses-a.test.ts: imports src/a.ts",
    "test/b.test.ts: matches src/b.ts",
    "test/c.test.ts: depth 2",
    "test/docs.test.ts: docs",
    "test/docs/page.test.ts: docs",
    "test/exit-codes.test.ts: exit ids",
  ]);
});

it.each([
  ["src/x/y.ts", "test/x/y.test.ts"],
  ["src/x/y.ts", "test/y.test.ts"],
  ["src/x/y.tsx", "src/x/y.test.tsx"],
  ["src/x/y.ts", "src/x/__tests__/y.test.js"],
  ["packages/p/src/x/y.ts", "packages/p/test/x/y.test.ts"],
  ["lib/x/y.js", "tests/x/y.test.js"],
])("matches %s with %s", (module, test) => {
  const gates = { sources: ["**/src/**", "./lib/"] };
  expect(run({ [test]: [], "test/z/y.test.ts": [] }, [module], { gates }).selected).toEqual([
    `${test}: matches ${module}`,
  ]);
});

it.each(["src/a.ts", "test/h1.ts"])("follows %s through test helpers that import each other", (changed) => {
  const tree = {
    "test/h1.ts": ["src/a.ts", "test/h2.ts"],
    "test/h2.ts": ["test/h1.ts"],
    "test/x.test.ts": ["test/h2.ts"],
  };
  expect(run(tree, [changed]).selected).toEqual([`test/x.test.ts: imports ${changed}`]);
});

describe("a hub", () => {
  const special = { "test/broker.test.ts": ["src/a.ts"], "test/exit-codes.test.ts": ["src/a.ts"] };

  it("has more than ten importers, heavy and exit-code tests aside", () => {
    const { selected, deferred, hourly } = run({ ...testsOf("src/a.ts", 10), ...special }, ["src/a.ts"]);
    expect([selected.length, deferred, hourly]).toEqual([
      10,
      [],
      ["test/broker.test.ts: heavy", "test/exit-codes.test.ts: imports src/a.ts"],
    ]);
  });

  it("keeps the test named after it and defers the rest, except what another rule selects", () => {
    const tree = { ...testsOf("src/a.ts", 10), ...special, "test/a.test.ts": ["src/a.ts"] };
    const { selected, deferred, hubs } = run(tree, ["src/a.ts", "test/t100.test.ts"]);
    expect(selected).toEqual(["test/t100.test.ts: touched", "test/a.test.ts: matches src/a.ts"]);
    expect([deferred.length, deferred[0]]).toEqual([9, "test/t101.test.ts: imports src/a.ts"]);
    expect(hubs).toEqual([{ module: "src/a.ts", importers: 11 }]);
  });

  it("is one at depth 2 as well", () => {
    const { selected, deferred } = run({ ...CHAIN, ...testsOf("src/c.ts", 11), "test/c.test.ts": [] }, ["src/a.ts"]);
    expect([selected, deferred.length]).toEqual([["test/c.test.ts: depth 2"], 11]);
  });
});

it("defers the tail past its cap, the changed module's own tests last", () => {
  const tree = { ...CHAIN, ...testsOf("src/b.ts", 2, "b"), ...testsOf("src/a.ts", 2, "z") };
  const { selected, deferred } = run(tree, ["src/a.ts"], { depth1Max: 3 });
  expect(selected.slice(0, 2)).toEqual(["test/z100.test.ts: imports src/a.ts", "test/z101.test.ts: imports src/a.ts"]);
  expect(deferred).toEqual(["test/b101.test.ts: depth-1 tail over 3"]);
});

it.each([
  [30, 83, 0],
  [31, 53, 31],
])("takes depth 2 whole up to 80 files, else not at all (50 + %i)", (far, taken, left) => {
  const uncounted = { "test/cli-smoke.test.ts": [], "test/docs.test.ts": ["src/a.ts"], "test/edited.test.ts": [] };
  const tree = { ...CHAIN, ...uncounted, ...testsOf("src/a.ts", 50, "a"), ...testsOf("src/c.ts", far, "c") };
  const result = run(tree, ["src/a.ts", "docs/x.md", "test/edited.test.ts"], { hubImporters: 99 });
  expect([result.selected.length, result.deferred.length, result.hourly.length]).toEqual([taken, 0, left]);
});

it("leaves out a heavy test that other rules would select", () => {
  const gates = { always: ["test/**"], map: { "**": "suite" } };
  expect(run({ "test/broker.test.ts": ["src/broker.ts"] }, ["src/broker.ts"], { gates }).selected).toEqual([]);
});

it("selects a heavy test that is touched", () => {
  expect(run({ "test/broker.test.ts": [] }, ["test/broker.test.ts"]).selected).toEqual([
    "test/broker.test.ts: touched",
  ]);
});

describe("a file that imports cannot explain", () => {
  const tree = { "test/db.test.ts": [], "test/other.test.ts": ["src/data.json"] };
  const changed = ["LICENSE", "db/1.sql", "package-lock.json", "src/data.json", "src/tool.py", "src/untested.ts"];

  it("is named", () => {
    expect(run(tree, changed).unaccounted).toEqual([
      "LICENSE",
      "db/1.sql",
      "package-lock.json",
      "src/tool.py",
      "src/untested.ts",
    ]);
  });

  it("can be mapped to tests", () => {
    const { selected, unaccounted } = run(tree, ["db/1.sql"], { gates: { map: { "db/**": ["test/db*"] } } });
    expect([selected, unaccounted]).toEqual([["test/db.test.ts: mapped from db/1.sql"], []]);
  });

  it("can be mapped to no tests", () => {
    expect(run(tree, ["LICENSE", "db/1.sql"], { gates: { map: { LICENSE: [] } } }).unaccounted).toEqual(["db/1.sql"]);
  });

  it("stays unaccounted for when mapped to tests that do not exist", () => {
    expect(run(tree, ["src/tool.py"], { gates: { map: { "**/*.py": ["test/typo*"] } } }).unaccounted).toEqual([
      "src/tool.py",
    ]);
  });

  it.each([{ map: { "*.json": "suite" } }, { unaccounted: "suite" }])("can call for the suite: %j", (gates) => {
    const { suite, selected } = run(tree, ["package-lock.json"], { gates });
    expect([suite, selected.length]).toEqual([["package-lock.json"], 2]);
  });
});

it("takes paths out with a negated glob", () => {
  const { testsIn } = layoutOf({ tests: ["**/*.test.ts", "!test/fixtures/**"] });
  expect([...testsIn(["a.test.ts", "test/fixtures/a.test.ts", "a.ts"], () => "")]).toEqual(["a.test.ts"]);
});

it("knows a test whose name has a line break", () => {
  expect(layoutOf({}).testsIn(["a\nb/c.test.ts"], () => "").size).toBe(1);
});

it("has the defaults that the schema states", () => {
  const stated = Object.entries(schema.properties.gates.properties).filter(([, key]) => "default" in key);
  expect(Object.fromEntries(stated.map(([name, key]) => [name, key.default]))).toEqual(DEFAULT_LAYOUT);
});
