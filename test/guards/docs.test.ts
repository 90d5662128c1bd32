import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { examplesIn, withExamples } from "../../core/local/guards/rules/examples.js";
import { transcript } from "../../core/local/guards/rules/transcript.js";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, tempDir } from "../support/git-repo.js";

const block = (info, ...lines) => [`\`\`\`console ${info}`.trim(), ...lines, "```", ""].join("\n");

function project(page, files = {}) {
  const { dir, write } = gitRepo();
  const scratch = tempDir();
  write({ "page.md": page, "test/fixtures/docs/shop/stock.txt": "apples\n", ...files });
  return {
    scratch,
    read: (path) => readFileSync(join(dir, path), "utf8"),
    guard: (...flags) =>
      teamgate(["guard", "docs", "page.md", ...flags], {
        cwd: dir,
        env: { TMPDIR: scratch, GIT_DIR: join(dir, ".git") },
      }),
  };
}

it("runs each example in one shell, in its own copy of the fixture", async () => {
  const page = [
    "<!-- fixture: shop -->\n",
    block(
      "",
      "$ echo pears >> stock.txt; kind=fruit",
      "$ cat stock.txt; echo $kind > /dev/stderr; false",
      "apples",
      "pears",
      "fruit",
      "[exit 1]",
      "$ echo $? $GIT_DIR",
      "1",
    ),
    block(
      "",
      "$ cat \\",
      "    stock.txt",
      "apples",
      "$ cat <<END",
      "> two",
      "> END",
      "two",
      "$ printf x; exit 3",
      "x",
      "[no newline]",
      "[exit 3]",
    ),
    block("fixture=made", "$ ls -A; echo $WHO", "made.txt", "setup"),
    block("fixture=none", "$ ls -A", "$ sleep 600 &"),
    "```sh\n$ exit 1\n```\n",
  ].join("\n");
  const { guard, read, scratch } = project(page, {
    "test/fixtures/docs/made/.setup.sh": "echo noise; touch made.txt; export WHO=setup",
  });
  const result = await guard();
  expectExit(result, "docs.passed");
  expect(result.stdout).toBe("page.md: 4 examples ok\n");
  expect(read("test/fixtures/docs/shop/stock.txt")).toBe("apples\n");
  expect(readdirSync(scratch)).toEqual([]);
});

it("shows a difference with its file and line", async () => {
  const result = await project(`# Shop\n\n${block("fixture=shop", "$ cat stock.txt", "pears")}`).guard();
  expectExit(result, "docs.refused");
  expect(result.stdout).toBe(
    "page.md:3: the example differs (- the page, + the real output); if the output is right, run again with --write\n@@ line 4 @@\n $ cat stock.txt\n-pears\n+apples\n",
  );
});

it("minds every byte and the exit code", async () => {
  const examples = [
    ["$ echo 'a '", "a"],
    ["$ printf 'a\\r\\n'", "a"],
    ["$ printf a", "a"],
    ["$ printf '\\377\\n'", "\uFFFD"],
    ["$ false"],
    ["$ (exit 2)", "[exit 1]"],
    ["$ echo '[exit 1]'", "[exit 1]"],
  ];
  const { json } = await project(examples.map((lines) => block("fixture=none", ...lines)).join("")).guard("--json");
  expect(json.pages[0].examples.map(({ status }) => status)).toEqual(examples.map(() => "differs"));
});

it("updates examples with --write, and keeps the rest of the page as it was saved", async () => {
  const page = (...output) =>
    ["\uFEFFText", "", "- ```console fixture=shop", "  $ cat stock.txt; echo; false", ...output, "  ```", "End"].join(
      "\r\n",
    );
  const { guard, read } = project(page("  old"));
  expectExit(await guard("--write"), "docs.passed");
  expect(read("page.md")).toBe(page("  apples", "", "  [exit 1]"));
  expectExit(await guard(), "docs.passed");
});

it("writes any output so that it reads back the same, and no other output does", () => {
  const pieces = [
    "\n",
    "\r",
    "$ ",
    "> ",
    ">",
    "```",
    "[exit 1]",
    "[no newline]",
    "[text] ",
    "[hex] ",
    "a",
    " ",
    "\t",
    "\0",
    "\\",
    "\xff",
  ];
  const output = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""));
  const page = block("fixture=none", "$ run");
  const [example] = examplesIn(page);
  const seen = new Map();
  const holds = (text, code) => {
    const lines = transcript(example, [{ output: Buffer.from(text, "latin1"), code }]);
    expect(examplesIn(withExamples(page, [{ example, lines }]))).toEqual([{ ...example, lines }]);
    expect(seen.get(lines.join("\n")) ?? [text, code]).toEqual([text, code]);
    seen.set(lines.join("\n"), [text, code]);
  };
  fc.assert(fc.property(output, fc.constantFrom(0, 1), holds), { seed: 7, numRuns: 500 });
});

it("reports a page with no example", async () => {
  const result = await project("```sh\n$ true\n```\n").guard("--write");
  expectExit(result, "docs.refused");
  expect(result.stdout).toBe("page.md: no console example to run\n");
});

it("neither passes nor rewrites an example that it cannot run", async () => {
  const cases = [
    [block("", "$ true"), "declares no fixture"],
    [block("fixture=none", "true"), "does not start with"],
    [block("fixture=gone", "$ true"), "no fixture folder"],
    [block("fixture=../docs", "$ true"), "inside the fixtures folder"],
    [block("fixture=broken", "$ true"), ".setup.sh exited 1\nwhy"],
    [block("fixture=none", "$ exit", "$ true"), "ended before the last command"],
    [block("fixture=none", "$ yes"), "more than 1 MiB"],
  ];
  const page = cases.map(([text]) => text).join("");
  const { guard, read } = project(page, { "test/fixtures/docs/broken/.setup.sh": "echo why; false; true" });
  const result = await guard("--write", "--json");
  expectExit(result, "docs.refused");
  expect(result.json.pages[0].examples).toMatchObject(
    cases.map(([, why]) => ({ status: "unrunnable", detail: expect.stringContaining(why) })),
  );
  expect(read("page.md")).toBe(page);
});

it("stops an example at the time limit", async () => {
  const { guard } = project(block("fixture=none", "$ sleep 600"), {
    ".github/teamgate.yml": "guards: { docs: { timeout: 100ms } }",
  });
  expect((await guard()).stdout).toContain("did not finish within 100 ms");
});

it("cannot run on a missing page, one that is not UTF-8, or bad settings", async () => {
  expectExit(await project("").guard("gone.md", "--json"), "docs.unreadable");
  expectExit(await project(Buffer.from("caf\xe9", "latin1")).guard("--json"), "docs.unreadable");
  expectExit(await project("", { ".github/teamgate.yml": "guards: { docs: 1 }" }).guard("--json"), "docs.file-invalid");
});
