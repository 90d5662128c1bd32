import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { create } from "tar";
import { expect, it } from "vitest";
import { leaksIn } from "../../core/local/guards/rules/packed-files.js";
import { userPattern } from "../../core/policy/patterns.js";
import { expectExit, teamgate } from "../support/cli.js";
import { repoAt, tempDir } from "../support/git-repo.js";

function packed(files, links = {}) {
  const { dir, write } = repoAt(tempDir());
  write(files);
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(dir, name));
  create({ cwd: dir, file: join(dir, "p.tgz"), gzip: true, sync: true }, Object.keys({ ...files, ...links }));
  return readFileSync(join(dir, "p.tgz"));
}

async function guard(archive, flags, files = {}) {
  const { dir, write } = repoAt(tempDir());
  write({ ...files, ...(archive && { "p.tgz": archive }) });
  return { dir, ...(await teamgate(["guard", "tarball", "p.tgz", ...flags], { cwd: dir, env: { TMPDIR: dir } })) };
}

it("names each file that matches, never the match or the pattern, and extracts nothing", async () => {
  const files = {
    "clean.js": "ACME",
    "notes.md": "one\r\nsee ACME-42\r\n",
    "wide.txt": Buffer.from("ACME-42", "utf16le"),
    "docs/ACME-42.md": "",
  };
  const result = await guard(packed(files, { link: "../ACME-42" }), [
    "--pattern",
    "nowhere",
    "--pattern",
    "ACME-42$|ACME-42\\.",
  ]);
  expectExit(result, "tarball.refused");
  expect(result.stdout.split("\n").slice(0, 4).sort()).toEqual(
    ["docs/[withheld]", "link", "notes.md", "wide.txt"].map((file) => `${file}: matches pattern 2`),
  );
  expect(result.stdout + result.stderr).not.toContain("ACME");
  expect(readdirSync(result.dir)).toEqual(["p.tgz"]);
});

it("finds a match anywhere in a large file, and withholds a path that matches only as a whole", () => {
  const text = `${"filler\n".repeat(100_000)}a/b\n`;
  expect(
    leaksIn(
      [
        { path: "big", text },
        { path: "a/b", text: "" },
      ],
      [userPattern("^a/b$")],
    ),
  ).toEqual([
    { file: "big", patterns: [1] },
    { file: "[withheld]", patterns: [1] },
  ]);
});

it("takes its patterns from the flags, else the settings, else the team file", async () => {
  const archive = gunzipSync(packed({ team: "T-1", settings: "S-1" }));
  const team = { ".agents/team.yaml": "format: 1\nidentity: { forbidden_public: ['T-\\d'] }" };
  const both = { ...team, ".github/teamgate.yml": "guards: { tarball: { patterns: ['S-\\d'] } }" };
  expect((await guard(archive, ["--json"], team)).json.matches).toEqual([{ file: "team", patterns: [1] }]);
  expect((await guard(archive, ["--json"], both)).json.matches).toEqual([{ file: "settings", patterns: [1] }]);
  expectExit(await guard(archive, ["--pattern", "F-\\d"], both), "tarball.passed");
});

it.each([
  ["a missing file", () => null],
  ["text", () => "not an archive\n".repeat(100)],
  ["an archive with no entries", () => gzipSync(Buffer.alloc(1024))],
  ["a cut gzip stream", (whole) => whole.subarray(0, -12)],
  ["a tar cut between entries", (whole) => gunzipSync(whole).subarray(0, 1024)],
  ["two archives joined", (whole) => Buffer.concat([whole, whole])],
])("does not pass %s", async (_, spoil) => {
  expectExit(await guard(spoil(packed({ a: "1", b: "2" })), ["--json", "--pattern", "x"]), "tarball.unreadable");
});

it.each([
  ["by its entries", () => packed({ zeros: Buffer.alloc(2 ** 21) })],
  ["by its padding", () => gzipSync(Buffer.concat([gunzipSync(packed({ a: "" })), Buffer.alloc(2 ** 21)]))],
])("refuses a small archive that unpacks past the limit %s", async (_, archive) => {
  expectExit(await guard(archive(), ["--json", "--pattern", "x", "--max-size", "1"]), "tarball.too-large");
});

it.each([
  ["tarball.no-pattern", [], {}],
  ["tarball.pattern", ["--pattern", "ACME-("], {}],
  ["tarball.pattern", ["--pattern", ""], {}],
  ["tarball.pattern", ["--pattern", "ACME|(a+)+$"], {}],
  ["tarball.file-invalid", [], { ".agents/team.yaml": "format: [" }],
])("cannot run: %s %j", async (id, flags, files) => {
  const result = await guard(packed({ a: `${"a".repeat(50)}!` }), ["--json", ...flags], files);
  expectExit(result, id);
  expect(result.stdout).not.toContain("ACME");
});
