import { expect, it } from "vitest";
import { readJunit } from "../../core/local/checks/rules/junit.js";
import { dottedNames } from "../../core/local/checks/rules/reported-files.js";
import { NOTHING_RUN, withCases } from "../../core/local/checks/rules/test-run.js";
import { expectExit } from "../support/cli.js";
import { gatedRepo } from "../support/local-checks.js";

const PASS = ["hourly-suite", "--json"];
const FAILED = '<testcase classname="pkg" name="A"><failure/></testcase>';
const PASSED = '<testcase classname="pkg" name="A"/>';
const report = (cases) => `<testsuite>${cases}</testsuite>`;
const reporting = (cases, files = {}, gates = {}) =>
  gatedRepo({ suite: "cp result.xml out.xml", junit: "out.xml", ...gates }, { "result.xml": report(cases), ...files });

it("is green, and names the flake, when a retry passed", async () => {
  const repo = reporting(FAILED + PASSED);
  const result = await repo.run(PASS);
  expectExit(result, "hourly-suite.green");
  expect(result.json.message).toContain("flake: pkg A failed, then passed on a retry");
  expect(repo.note(`hourly-suite/${repo.start}.md`)).toContain("## Flakes");
});

it.each([
  ["the runner failed", 1, FAILED + PASSED],
  ["the failure came last", 0, PASSED + FAILED],
  ["another test passed", 0, FAILED + PASSED.replace("pkg", "other")],
  ["the cases have no names", 0, "<testcase><failure/></testcase><testcase/>"],
])("takes a failure for no retry when %s", (_, code, cases) => {
  const run = withCases(
    { ...NOTHING_RUN, code },
    readJunit(report(cases), () => null),
  );
  expect([run.code, run.retried]).toEqual([1, []]);
});

it("names the repository's file for a report's class name", async () => {
  const cases = '<testcase classname="tests.test_cart" name="test_total"><failure/></testcase>';
  const repo = reporting(cases, { "tests/test_cart.py": "FAIL" });
  expect((await repo.run(PASS)).json.failures).toEqual(["tests/test_cart.py"]);
});

it.each([
  ["tests.test_cart.TestTotal", "tests/test_cart.py"],
  ["com.acme.CartTest$Nested", "src/test/java/com/acme/CartTest.java"],
  ["test_twice", null],
  ["tests.test_missing", null],
  ["test", null],
])("maps %s to %s", (name, file) => {
  const files =
    "api/tests/test_cart.py tests/test_cart.py src/test/java/com/acme/CartTest.java a/test_twice.py b/test_twice.py test.py";
  expect(dottedNames(files.split(" "))(name)).toBe(file);
});

it.each([
  ["a JUnit report", {}],
  ["the output", { suite: 'echo "FAIL b.test.ts"; exit 1', junit: undefined }],
])("reports a failure in %s that passes alone as a flake, and runs that commit again", async (_, gates) => {
  const repo = reporting(
    '<testcase file="b.test.ts"><failure/></testcase>',
    { "a.test.ts": "", "b.test.ts": "" },
    gates,
  );
  const first = await repo.run(PASS);
  expect(first.json).toMatchObject({ verdict: "RED", failures: ["b.test.ts"] });
  expect(repo.note("hourly-suite/RED")).toContain("\nb.test.ts\nflake: b.test.ts failed, then passed when run alone\n");
  expectExit(await repo.run(PASS), "hourly-suite.red");
});

it("does not count a sweep with a flake as done", async () => {
  const failing = report('<testcase file="a.test.ts"><failure/></testcase>');
  const test = `set -- {files}; [ $# = 1 ] || echo '${failing}' > out.xml`;
  const repo = gatedRepo({ test, junit: "out.xml" }, { "a.test.ts": "", "b.test.ts": "" });
  const folder = "hub-sweep/queue/key";
  repo.writeNotes({ [`${folder}/meta`]: `branch=x\nsha=${repo.start}`, [`${folder}/files`]: "a.test.ts\nb.test.ts" });
  const { json } = await repo.run(["hub-sweep", `${repo.notes}/${folder}`, "--json"]);
  expect([json.message, repo.notesIn("hub-sweep/swept")]).toEqual([expect.stringContaining("flake: a.test.ts"), []]);
});
