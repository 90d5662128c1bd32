import { describe, expect, it } from "vitest";
import { expectExit } from "../support/cli.js";
import { gatedRepo, RUNNER, until } from "../support/local-checks.js";

const COMPLETE = { selection: "complete" };
const json = JSON.stringify;
const lastLine = ({ stdout }) => stdout.trimEnd().split("\n").at(-1);
const selection = async (repo) => (await repo.run(["select", "--json"])).json;
const filesOf = (choices) => choices.map(({ file }) => file);
const swept = (repo) =>
  until(() => repo.notesIn("hub-sweep/queue").length + repo.notesIn("hub-sweep/running").length === 0);

/** Each test is one import further from src/0.ts than the one before, and sorts before it. */
const CHAIN = {
  "src/0.ts": "",
  "src/1.ts": 'export * from "./0";',
  "src/2.ts": 'export * from "./1";',
  "src/3.ts": 'export * from "./2";',
  "test/z.test.ts": 'import "../src/0";',
  "test/y.test.ts": 'import "../src/1";',
  "test/x.test.ts": 'import "../src/3"; // FAIL',
  "test/other.test.ts": "",
};

describe("selection: complete", () => {
  it("selects tests at any depth, nearest first", async () => {
    const repo = gatedRepo(COMPLETE, CHAIN);
    repo.write({ "src/0.ts": "1" });
    expect((await selection(repo)).selected).toEqual([
      { file: "test/z.test.ts", reason: "imports src/0.ts" },
      { file: "test/y.test.ts", reason: "imports src/1.ts" },
      { file: "test/x.test.ts", reason: "imports src/3.ts" },
    ]);
  });

  it("knows the usual test names, takes no helper for a test, and treats no file name as special", async () => {
    const uses = 'import "../lib/a.js";\n';
    const tests = [
      "__tests__/one.js",
      "e/a.spec.tsx",
      "e/a_test.mjs",
      "test/broker.test.ts",
      "test/exit-codes.test.ts",
    ];
    const repo = gatedRepo(COMPLETE, {
      ...Object.fromEntries(tests.map((test) => [test, `${uses}it.each([])("works", () => {});`])),
      "__tests__/helper.js": `${uses}export function shared() {\n  it("works", () => {});\n}`,
      "test/types.test-d.ts": `${uses}test("has its type", () => {});`,
      "test/cli-smoke.test.ts": "",
    });
    repo.write({ "lib/a.js": "" });
    expect(filesOf((await selection(repo)).selected)).toEqual(tests);
  });

  it("selects every test that runs with a setup file which imports the change", async () => {
    const repo = gatedRepo(COMPLETE, {
      "web/vitest.config.ts": "export default { test: { setupFiles: ['./boot.ts'] } };",
      "web/boot.ts": 'import "./clock";',
      "web/a.test.ts": "",
      "api/b.test.ts": "",
    });
    repo.write({ "web/clock.ts": "" });
    expect(await selection(repo)).toMatchObject({
      selected: [{ file: "web/a.test.ts", reason: "loads web/boot.ts" }],
      unaccounted: [],
    });
  });

  it("runs in the light check what fits the budget by recorded timings, and sweeps the rest", async () => {
    const repo = gatedRepo(COMPLETE, CHAIN, { policies: { "light-check": { budget: "30s" } } });
    repo.commit("Change", { "src/0.ts": "1" });
    repo.writeNotes({ "timings.json": json({ "test/z.test.ts": 20, "test/y.test.ts": 5, "test/x.test.ts": 10 }) });
    const result = await repo.run(["light-check"]);
    expectExit(result, "light-check.passed");
    expect(lastLine(result)).toBe(
      "left out: 1 test file that the change affects (1 queued to run in the background); 1 that it does not affect",
    );
    await swept(repo);
    expect(repo.trace("ran")).toEqual(["test/z.test.ts", "test/y.test.ts", "test/x.test.ts"]);
    expect(repo.note("hub-sweep/RED-feat_x")).toContain("test/x.test.ts");
    // The first two were quicker than recorded, so now all three fit.
    expect((await repo.run(["light-check", "--json"])).json.failure.files).toEqual(["test/x.test.ts"]);
  });

  it("records how long a stopped run had taken", async () => {
    const repo = gatedRepo({ ...COMPLETE, test: "kill -TERM $PPID; sleep 60; echo {files}" });
    repo.write({ "a.test.ts": "" });
    expectExit(await repo.launch(["light-check", "--json"]).ended, "light-check.terminated");
    expect(JSON.parse(repo.note("timings.json"))["a.test.ts"]).toBeGreaterThan(0);
  });

  it("runs them all in one process in the push gate, whatever the budget", async () => {
    const repo = gatedRepo({ ...COMPLETE, test: 'echo {files} >> "$OUT/ran"', heavy: ["test/x*"] }, CHAIN);
    repo.withRemote();
    repo.commit("Change", { "src/0.ts": "1" });
    repo.writeNotes({ "timings.json": json({ "test/y.test.ts": 5000 }) });
    const result = await repo.run(["push-gate"]);
    expect(repo.trace("ran")).toEqual(["test/z.test.ts test/y.test.ts test/x.test.ts"]);
    expect(lastLine(result)).toMatch(/^left out: 0 test files/);
  });
});

it("has the capped push gate count the tests it left out, and queue their sweep", async () => {
  const repo = gatedRepo({}, CHAIN);
  repo.withRemote();
  repo.commit("Change", { "src/0.ts": "1" });
  const result = await repo.run(["push-gate"], { DEPTH1_MAX: "1" });
  expect(lastLine(result)).toMatch(
    /^left out: 2 test files that the change affects \(2 queued to run in the background\)/,
  );
  await swept(repo);
  expect(repo.note("hub-sweep/RED-feat_x")).toContain("test/x.test.ts");
});

it("says that the branch changed the commands it is checked with", async () => {
  const repo = gatedRepo({}, { "package.json": json({ version: "1.0.0", scripts: { test: "jest", lint: "x" } }) });
  repo.withRemote();
  repo.commit("Loosen", {
    ".github/teamgate.yml": "gates: { test: 'true' }",
    "package.json": json({ version: "1.0.1", scripts: { test: "true", lint: "x" } }),
  });
  expect(lastLine(await repo.run(["push-gate"]))).toMatch(
    /this branch's own version of gates.test, scripts.test in package.json$/,
  );
});

describe.each(["capped", "complete"])("selection: %s", (mode) => {
  it("follows workspace packages, #imports and components", async () => {
    const imports = {
      exported: "@acme/built/extra/deep",
      bundled: "bundled",
      folder: "../../plain",
      hash: "#own/thing",
      vue: "../Page.vue",
      svelte: "../Page.svelte",
    };
    const repo = gatedRepo(
      { selection: mode },
      {
        "p/built/package.json": `\uFEFF${json({ name: "@acme/built", exports: { ".": "./dist/index.js", "./extra/*": { node: { import: "./dist/esm/extra/*.mjs" } } } })}`,
        "p/built/src/index.ts": "",
        "p/bundled/package.json": json({ name: "bundled", main: "dist/bundled.cjs.js" }),
        "p/plain/package.json": json({ main: "./lib/main" }),
        "p/app/package.json": json({ imports: { "#own/*": { types: "./types/*.d.ts", default: "./own/*.js" } } }),
        "p/app/Page.vue": `<!-- <script>import "./no"</script> -->\r\n<script setup generic="T extends A<B>">\r\nimport a from "./a"\r\n</script><template>it's</template>`,
        "p/app/Page.svelte": `<script lang="ts">let x: number</script>{#await import("./b.js")}{/await}`,
        "p/app/test/untouched.test.ts": 'import "@acme/built"; import "#unknown"; import "react";',
        ...Object.fromEntries(
          Object.entries(imports).map(([name, from]) => [`p/app/test/${name}.test.ts`, `import "${from}";`]),
        ),
      },
    );
    const changed =
      "built/src/extra/deep.ts bundled/src/any.ts plain/lib/main.js app/own/thing.ts app/a.ts app/b.ts app/no.ts";
    repo.write(Object.fromEntries(changed.split(" ").map((path) => [`p/${path}`, ""])));
    const { selected, unaccounted, unparsed } = await selection(repo);
    expect(filesOf(selected).sort()).toEqual(
      Object.keys(imports)
        .map((name) => `p/app/test/${name}.test.ts`)
        .sort(),
    );
    expect([unaccounted, unparsed]).toEqual([["p/app/no.ts"], []]);
  });

  it("names each changed file that reaches no test, and runs the suite for them when asked", async () => {
    const repo = gatedRepo(
      { selection: mode, unaccounted: "suite", suite: 'echo all > "$OUT/ran"' },
      {
        "src/user.ts": 'import "./unused";',
        "test/uses.test.ts": 'jest.mock("../src/net");',
        "test/direct.test.ts": 'import "../src/__mocks__/net"; import "../boot";',
        "test/gone.test.ts": "",
        "package.json": json({ jest: { setupFilesAfterEnv: ["<rootDir>/boot.js"] } }),
      },
    );
    const changed = ["README.md", "boot.js", "cart.py", "src/__mocks__/net.ts", "src/commands/a.ts", "src/unused.ts"];
    repo.write({ ...Object.fromEntries(changed.map((path) => [path, ""])), "test/gone.test.ts": null });
    expect((await repo.run(["light-check", "--json"])).json.unaccounted).toEqual([...changed, "test/gone.test.ts"]);
    expect(repo.trace("ran")).toEqual(["all"]);
  });
});

describe("a package's tests", () => {
  const TESTS = { "p/a/one.test.js": "", "p/a/x/two.test.js": "FAIL", "p/b/three.test.js": "" };

  it("run in its folder with the command under gates.packages", async () => {
    const repo = gatedRepo({ packages: { "./p/a/": RUNNER } });
    repo.write(TESTS);
    const { failure } = (await repo.run(["light-check", "--json"])).json;
    expect(failure.files).toEqual(["p/a/x/two.test.js"]);
    expect([...new Set(repo.trace("ran"))]).toEqual(["one.test.js", "x/two.test.js", "p/b/three.test.js"]);
  });

  it("run with its own test script, unless that script would ignore them", async () => {
    const repo = gatedRepo(COMPLETE, {
      "p/a/package.json": json({ scripts: { test: "sh ./jest" } }),
      "p/a/jest": 'echo "own: $*" >> "$OUT/ran"',
      "p/b/package.json": json({ scripts: { test: "echo no jest here && exit 0" } }),
    });
    repo.write(TESTS);
    await repo.run(["light-check"], { npm_config_update_notifier: "false" });
    expect(repo.trace("ran")).toEqual(["own: one.test.js x/two.test.js", "p/b/three.test.js"]);
  });
});
