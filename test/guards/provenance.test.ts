import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { coverageMatrix } from "../../core/local/guards/rules/provenance.js";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";

const matrixOf = (readme, fixtures = ["idle.txt"]) =>
  coverageMatrix({ name: "screens", fixtures, readmes: new Map([["README.md", readme]]) });

describe("a fixture's class", () => {
  it.each([
    ["capture", "## Captured\n\n- `idle.txt`: from 2.1"],
    ["capture", "## REAL CAPTURES (2.1)\r\n\r\n* idle.txt - at rest\r\n"],
    ["capture", "# Captures\n\n1. [idle.txt](idle.txt)"],
    ["capture", "## Captured\n\n### Version 2\n\n| File | How |\n|---|---|\n| `idle.txt` | tmux |"],
    ["capture", "Captured\n---\n\n### `idle.txt`\n\nAt rest."],
    ["constructed", "## Constructed\n\n- `idle.txt`: a real capture, captured live, then edited"],
    ["constructed", "## Constructed\n\n### Captured, then edited\n\n- `idle.txt`"],
    ["constructed", "## Not produced\n\n- `idle.txt`"],
    ["undocumented", "## Captured\n\n`idle.txt` is a real capture."],
    ["undocumented", "## Captured\n\n- much like `idle.txt`"],
    ["undocumented", "## Not captured\n\n- `idle.txt`"],
    ["undocumented", "## Captured\n\n## Notes\n\n- `idle.txt`"],
    ["undocumented", "# Captures\n\n## Of unknown origin\n\n- `idle.txt`"],
    ["undocumented", "```\n## Captured\n```\n\n- `idle.txt`"],
    ["undocumented", "## Captured\n\n<!--\n- `idle.txt`\n-->"],
  ])("is %s under %j", (provenance, readme) => {
    const { fixtures, problems } = matrixOf(readme);
    expect(fixtures).toEqual([{ file: "idle.txt", cli: "screens", kind: "idle", provenance }]);
    expect(problems).toHaveLength(provenance === "undocumented" ? 1 : 0);
  });

  it("is read for each name that an item starts with", () => {
    const { cells } = matrixOf("## Captured\n- `a.1`, `a.2` and `b`: unlike `c`", ["a.1", "a.2", "b", "c"]);
    expect(cells.screens).toMatchObject({ a: { real: 2 }, b: { real: 1 }, c: { undocumented: 1 } });
  });

  it("is never capture when the README says both", () => {
    const { fixtures, problems } = matrixOf("## Captured\n- `idle.txt`\n## Constructed\n- `idle.txt`");
    expect(fixtures[0].provenance).toBe("constructed");
    expect(problems).toEqual(["idle.txt is listed both as captured and as not captured: remove one of the entries"]);
  });

  it("is checked against the files and kinds that exist", () => {
    expect(matrixOf("## Captured\n- `idle.txt`\n- `gone.txt`\n## Not produced\n- idle: never").problems).toEqual([
      "README.md, line 3: there is no fixture named gone.txt; correct or remove that entry",
      'idle.txt is a capture, but "idle" is listed under Not produced: remove that entry',
    ]);
  });
});

const FILES = {
  "test/fixtures/codex/README.md":
    "\uFEFF## Captured\n- `idle.txt`\n## Constructed\n- `old/idle.2.txt`\n## Not produced\n- rate limit: it retries silently",
  "test/fixtures/codex/idle.txt": "",
  "test/fixtures/codex/old/idle.2.txt": "",
  "test/fixtures/codex/.gitkeep": "",
};
const guard = (cwd, ...flags) => teamgate(["guard", "provenance", ...flags], { cwd });

it("writes the matrix, then holds the fixtures to it, with no repository or settings", async () => {
  const { dir, write } = repoAt(tempDir());
  write(FILES);
  expectExit(await guard(dir), "provenance.refused");
  expect(existsSync(join(dir, "contract"))).toBe(false);

  expectExit(await guard(dir, "--write"), "provenance.passed");
  const matrix = JSON.parse(readFileSync(join(dir, "contract/capture-coverage.json"), "utf8"));
  expect(matrix).toEqual({
    clis: ["codex"],
    cells: { codex: { idle: { real: 1, constructed: 1, undocumented: 0 } } },
    notProduced: { codex: { "rate limit": "it retries silently" } },
    fixtures: [
      { file: "codex/idle.txt", cli: "codex", kind: "idle", provenance: "capture" },
      { file: "codex/old/idle.2.txt", cli: "codex", kind: "idle", provenance: "constructed" },
    ],
    problems: [],
  });
  write({ "contract/capture-coverage.json": `\uFEFF${JSON.stringify(matrix)}\r\n` });
  expect((await guard(dir, "--json")).json).toMatchObject({ ok: true, state: "current" });

  write({ "test/fixtures/codex/new.txt": "" });
  const undocumented = await guard(dir, "--write");
  expectExit(undocumented, "provenance.refused");
  expect(undocumented.stdout).toContain("codex/new.txt does not say where it came from: list it under a Captured");
});

it("reads paths in the settings from the top of the checkout", async () => {
  const settings = "guards: { provenance: { fixtures: test/fixtures/codex, matrix: test/fixtures/codex/m.json } }";
  const { dir } = gitRepo({ ...FILES, ".github/teamgate.yml": settings });
  await guard(join(dir, "test"), "--write");
  expectExit(await guard(dir), "provenance.passed");
});

it.each([
  ["provenance.no-fixtures", {}],
  ["provenance.unreadable", { ...FILES, "test/fixtures/codex/README.md": Buffer.from([0xff, 0xfe]) }],
  ["provenance.file-invalid", { ".github/teamgate.yml": "guards: { provenance: { fixture: x } }" }],
])("cannot run: %s", async (id, files) => {
  const { dir, write } = repoAt(tempDir());
  write(files);
  expectExit(await guard(dir, "--json"), id);
});
