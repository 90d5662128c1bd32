import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { EVIDENCE, unreachedExits } from "../../.ci/evidence.js";
import { CONTRACT, REFERENCES, regenerated } from "../../.ci/generated-files.js";
import { guardProvenance } from "../../.ci/own-guards.js";
import { STEPS } from "../../.ci/steps.js";
import { exitsOf } from "../../local-gates/cli/command.js";
import { COMMANDS } from "../../local-gates/commands/index.js";
import manifest from "../../package.json" with { type: "json" };
import { repoAt, tempDir } from "../support/git-repo.js";

const CLOSED = '{ "type": "object", "additionalProperties": false }';
const EXITS = COMMANDS.flatMap((spec) => Object.keys(exitsOf(spec)).map((name) => `exit ${spec.id}.${name}\n`));
const example = (shown) => `\`\`\`console fixture=none\n$ teamgate --version\n${shown}\n\`\`\`\n`;

/** A small project, around the real CLI, that passes every step below. */
function sound() {
  const { dir, write } = repoAt(tempDir());
  write({
    "package.json": JSON.stringify({ name: "sound", version: manifest.version, files: ["docs"] }),
    [EVIDENCE]: [...EXITS, ...COMMANDS.map(({ report }) => `report ${report}\n`)].join(""),
    ...Object.fromEntries(COMMANDS.map(({ report }) => [`schema/reports/${report}.schema.json`, CLOSED])),
    "test/fixtures/webhooks/README.md": "## Constructed\n- `ping.json`",
    "test/fixtures/webhooks/ping.json": "{}",
    "docs/use.md": example(manifest.version),
  });
  symlinkSync(resolve("dist"), join(dir, "dist"));
  return { dir, write };
}

async function generated(dir, write) {
  for (const { file } of REFERENCES) cpSync(file, join(dir, file));
  write(Object.fromEntries(await regenerated(dir, [CONTRACT, ...REFERENCES])));
}
const PREPARE = { contract: generated, reference: generated, provenance: (dir) => guardProvenance(dir, "--write") };

it.each([
  ["version", "package.json", manifest.version, "9.9.9", "not 9.9.9"],
  ["schemas", EVIDENCE, "report guard-docs\n", "", "no test holds real output to the schema guard-docs"],
  ["schemas", "schema/reports/guard-docs.schema.json", "false", "true", "admits unknown keys at #"],
  ["schemas", "schema/reports/doctor.schema.json", "false", 'false, "properties": { "aB": {} }', "not in snake_case"],
  ["contract", EVIDENCE, "exit docs.refused\n", "", "no test reaches the exit docs.refused"],
  ["contract", CONTRACT.file, '"docs.refused": 1', '"docs.refused": 2', "cli.json is stale"],
  ["reference", "docs/cli.md", "--teardown", "--tear-down", "docs/cli.md is stale"],
  ["reference", "docs/settings.md", "`guards.e2e.wait`", "`guards.e2e.delay`", "docs/settings.md is stale"],
  [
    "provenance",
    "test/fixtures/webhooks/README.md",
    "Constructed",
    "Notes",
    "ping.json does not say where it came from",
  ],
  ["docs", "docs/use.md", manifest.version, "9.9.9", "docs/use.md:1: the example differs"],
  ["tarball", "docs/use.md", manifest.version, `ghp_${"a".repeat(36)}`, "package/docs/use.md: matches pattern 2"],
])("%s passes, and fails once %s is broken", async (step, file, from, to, problem) => {
  const { dir, write } = sound();
  await PREPARE[step]?.(dir, write);
  expect(await STEPS[step](dir)).toEqual([]);
  write({ [file]: readFileSync(join(dir, file), "utf8").replace(from, to) });
  expect((await STEPS[step](dir)).join("\n")).toContain(problem);
});

it("asks for `threw` once, and again from each command that gives it a meaning", () => {
  const commands = [
    { id: "a", exits: {} },
    { id: "b", exits: { threw: [2, "its own"] } },
  ];
  const unreached = (specs, ...ids) =>
    unreachedExits(specs, new Set(["a.invocation", "b.invocation", ...ids].map((id) => `exit ${id}`)));
  expect(unreached(commands, "b.threw")).toEqual([]);
  expect(unreached(commands, "a.threw")).toEqual([expect.stringContaining("b.threw")]);
  expect(unreached(commands.slice(0, 1))).toEqual([expect.stringContaining("exit threw")]);
});

it("goes on after a failed step, names each, and exits 1", async () => {
  const { dir, write } = sound();
  write({ "package.json": JSON.stringify({ version: manifest.version, scripts: { test: "exit 1" } }) });
  const args = [resolve(".ci/ci.ts"), "test", "version", "schemas"];
  const { exitCode, stdout } = await execa(resolve("node_modules/.bin/tsx"), args, { cwd: dir, reject: false });
  // The test step has dropped the earlier run's evidence, so the schemas step cannot pass on it.
  expect([exitCode, stdout.split("\n").at(-1)]).toEqual([1, "== failed: test, schemas"]);
});
