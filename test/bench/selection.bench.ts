// Selection beside a warm `jest --findRelatedTests`, as whole processes, on one tree of 12,000 files.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { interleaved, report } from "./measure.js";

const CLI = fileURLToPath(new URL("../../dist/cli/teamgate.js", import.meta.url));
const JEST = createRequire(import.meta.url).resolve("jest/bin/jest");
const MODULES = 8000;
const TESTS = 4000;
const CHANGED = 1500;
const PEAK = "data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))";

const stemOf = (n) => `area${n % 100}/module${n}`;
const pathOf = (n) => `src/${stemOf(n)}.${n % 10 === 3 ? "tsx" : "ts"}`;

/** Each module imports up to three earlier ones, and one in ten has JSX. */
function moduleText(n) {
  const imports = [2, 3, 5].filter(() => n > 0).map((k) => `import * as m${k} from "../${stemOf(Math.floor(n / k))}";`);
  const body = Array.from(
    { length: 12 },
    (_, k) => `export function f${k}(a: number): number {\n  return a + ${k};\n}`,
  );
  const view = n % 10 === 3 ? ["export const View = () => <p>it's here</p>;"] : [];
  return [...imports, ...body, ...view, ""].join("\n");
}

const scratch = realpathSync(mkdtempSync(join(tmpdir(), "teamgate-bench-")));
const cwd = join(scratch, "tree");
const run = (program, ...args) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
function write(path, text) {
  mkdirSync(join(cwd, path, ".."), { recursive: true });
  writeFileSync(join(cwd, path), text);
}

try {
  for (let n = 0; n < MODULES; n += 1) write(pathOf(n), moduleText(n));
  for (let n = 0; n < TESTS; n += 1) {
    write(
      `test/${stemOf(n * 2)}.test.ts`,
      `import { f0 } from "../../src/${stemOf(n * 2)}";\ntest("f0", () => f0(1));\n`,
    );
  }
  write("package.json", JSON.stringify({ jest: { cacheDirectory: join(scratch, "cache"), watchman: false } }));
  run("git", "init", "-qb", "main");
  run("git", "add", "-A");
  run(
    "git",
    "-c",
    "gc.auto=0",
    "-c",
    "user.name=Agents",
    "-c",
    "user.email=agents@example.com",
    "commit",
    "-qm",
    "Start",
  );
  write(pathOf(CHANGED), `${moduleText(CHANGED)}export const changed = 1;\n`);

  const teamgate = () => run(process.execPath, CLI, "select", "--json");
  const jest = () => run(process.execPath, JEST, "--listTests", "--json", "--findRelatedTests", pathOf(CHANGED));
  // This first run warms jest's cache.
  const related = JSON.parse(jest()).map((path) => relative(cwd, path));
  assert.ok(related.length > 0);

  for (const mode of ["capped", "complete"]) {
    write(".github/teamgate.yml", `gates: { selection: ${mode} }\n`);
    // Both tools must be answering the same question.
    const selected = JSON.parse(teamgate()).selected.map(({ file }) => file);
    assert.deepEqual(selected.sort(), related.sort());

    const seconds = await interleaved(7, { teamgate, jest });
    const peak = run("sh", "-c", '"$@" 2>&1 >/dev/null', "sh", process.execPath, "--import", PEAK, CLI, "select");
    report(`${mode}: teamgate select, 12,000 files`, seconds.teamgate, { unit: "s" });
    report(`${mode}: jest --findRelatedTests, warm cache`, seconds.jest, { unit: "s" });
    report(`${mode}: teamgate / jest`, seconds.teamgate / seconds.jest, { atMost: 0.7 });
    report(`${mode}: teamgate select, peak memory`, Number(peak) / 1024, { unit: "MiB", atMost: 150 });
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
