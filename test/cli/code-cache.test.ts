import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it, onTestFinished } from "vitest";
import manifest from "../../package.json" with { type: "json" };

const ANSWER = { stdout: manifest.version, stderr: "" };

function installed() {
  const dir = mkdtempSync(join(tmpdir(), "teamgate-cache-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  cpSync("dist/cli", dir, { recursive: true, filter: (path) => !path.endsWith(".cache") });
  const cache = join(dir, ".cache");
  const saved = () =>
    readdirSync(cache, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => join(entry.parentPath, entry.name));
  return { dir, cache, saved, version: () => execa("node", [join(dir, "teamgate.js"), "--version"]) };
}

it("uses the code that the first run saved, and does not save it again", async () => {
  const { saved, version } = installed();
  await version();
  const inodes = () => saved().map((path) => statSync(path).ino);
  const first = inodes();
  expect(first).not.toEqual([]);
  expect(await version()).toMatchObject(ANSWER);
  expect(inodes()).toEqual(first);
});

it("runs the new code after a change that keeps a file's length", async () => {
  const { dir, version } = installed();
  await version();
  const other = manifest.version.replace(/\d/g, "9");
  for (const file of readdirSync(dir).filter((name) => name.endsWith(".js")))
    writeFileSync(
      join(dir, file),
      readFileSync(join(dir, file), "utf8").replace(`"${manifest.version}"`, `"${other}"`),
    );
  expect((await version()).stdout).toBe(other);
});

it("replaces a cache that was cut short", async () => {
  const { saved, version } = installed();
  await version();
  for (const path of saved()) writeFileSync(path, readFileSync(path).subarray(0, 100));
  expect(await version()).toMatchObject(ANSWER);
  for (const path of saved()) expect(statSync(path).size).toBeGreaterThan(100);
});

it("runs where no cache can be written", async () => {
  const { cache, version } = installed();
  writeFileSync(cache, "not a folder");
  expect(await version()).toMatchObject(ANSWER);
});
