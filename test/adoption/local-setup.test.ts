import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { gatesFor } from "../../core/local/init/rules/gate-commands.js";
import { adopted } from "../support/adoption.js";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, tempDir } from "../support/git-repo.js";
import { gatedRepo } from "../support/local-checks.js";

function gatesOf(manifest, files = {}) {
  return gatesFor({ manifest, has: (path) => path in files, read: (path) => files[path] ?? null });
}

it.each([
  [
    "vitest and TypeScript under npm",
    { scripts: { test: "vitest" }, devDependencies: { vitest: "3", typescript: "5" } },
    { "package-lock.json": "", "tsconfig.json": "{}" },
    { install: "npm ci", typecheck: "npx --no-install tsc --noEmit", test: "npx --no-install vitest run {files}" },
  ],
  [
    "a jest script with variables, under Yarn 4",
    { packageManager: "yarn@4.1.0", scripts: { test: "TZ=UTC jest", typecheck: "tsc" }, devDependencies: { jest: "" } },
    { "yarn.lock": "" },
    { install: "yarn install --immutable", typecheck: "yarn run typecheck", test: "yarn run test {files}" },
  ],
  [
    "node --test with a loader and a glob",
    { scripts: { test: "node --import tsx --test 'test/**/*.ts'" } },
    {},
    { test: "node --import tsx --test {files}", suite: "npm run test" },
  ],
  [
    "a pnpm workspace with project references",
    { devDependencies: { typescript: "5" } },
    { "pnpm-lock.yaml": "", "pnpm-workspace.yaml": "", "tsconfig.json": '{"references":[]}' },
    { install: "pnpm install --frozen-lockfile", typecheck: "pnpm exec tsc --build", suite: "pnpm -r test" },
  ],
  ["an unknown runner", { scripts: { test: "make check" } }, {}, { test: "npm run test" }],
  ["Python under uv", null, { "pyproject.toml": "", "uv.lock": "" }, { suite: "uv run python -m pytest" }],
  ["Go beside Rust", {}, { "go.mod": "", "Cargo.toml": "" }, { suite: "go test ./... && cargo test --workspace" }],
])("finds the commands of %s", (_, manifest, files, commands) => {
  expect(gatesOf(manifest, files)).toMatchObject({ ...commands, unaccounted: "suite", map: { "**/*.md": [] } });
});

it("proposes nothing for npm's placeholder script", () => {
  expect(gatesOf({ scripts: { test: 'echo "Error: no test specified" && exit 1' } })).toBeNull();
});

it("writes gates that catch a broken module, and run nothing for a README", async () => {
  const repo = gitRepo();
  const run = (...args) => teamgate([...args, "--json"], { cwd: repo.dir });
  repo.commit("Start", {
    "package.json": '{"scripts":{"test":"node --test"}}',
    "a.js": "",
    "a.test.js": 'require("./a.js");',
  });
  expect((await run("init", "--no-team")).json.commands).toEqual({
    test: "node --test {files}",
    suite: "npm run test",
  });
  expect(parse(readFileSync(join(repo.dir, ".github/teamgate.yml"), "utf8")).gates.unaccounted).toBe("suite");
  repo.commit("Add the gates");
  repo.write({ "README.md": "# A\n" });
  expect((await run("light-check")).json).toMatchObject({ ok: true, selected: [], unaccounted: [] });
  repo.write({ "a.js": "throw 1;" });
  expect((await run("light-check")).json.failure).toEqual({ step: "tests", files: ["a.test.js"] });
});

it("gives the block to add where settings exist already", async () => {
  const repo = gitRepo({ "go.mod": "", ".github/teamgate.yml": "suites: [CI]\n" });
  const { json } = await teamgate(["init", "--json"], { cwd: repo.dir });
  expect(json.notes).toContainEqual(expect.stringContaining("gates: { suite: go test ./..., unaccounted: suite"));
});

const statesOf = ({ json }) => json.checks.map(({ state, check }) => `${state} ${check}`);
const LOCAL = ["doctor", "--local", "--json"];

it("doctor --local tells a missing hook from a working one and from one that git skips", async () => {
  const repo = gatedRepo({});
  expect(statesOf(await repo.run(LOCAL))).toEqual(["ok local-commands", "ok local-base", "warning local-hooks"]);
  const { path } = (await repo.run(["hook", "install", "--push", "--json"])).json;
  expect(statesOf(await repo.run(LOCAL))).toContain("ok local-hooks");
  chmodSync(path, 0o644);
  expect(statesOf(await repo.run(LOCAL))).toContain("problem local-hooks");
  expectExit(await teamgate(LOCAL, { cwd: tempDir() }), "doctor.not-a-repo");
});

it("doctor names what is missing here without a token, and still exits 2 for GitHub", async () => {
  const repo = gatedRepo({ suite: "no-such-runner" }, { "package.json": '{"dependencies":{"yaml":"2"}}' });
  repo.git("update-ref", "-d", "refs/remotes/origin/main");
  const result = await repo.run(["doctor", "--json"]);
  expectExit(result, "doctor.token");
  expect(result.stderr).toMatch(/no node_modules.*starts no-such-runner.*no origin\/main/s);
  expectExit(await repo.run(LOCAL), "doctor.problems");
});

it("doctor with a token counts a local fault as a warning, so its exit code stays about GitHub", async () => {
  const { github } = await adopted();
  const token = github.userToken("maintainer");
  const env = { GITHUB_API_URL: github.url, GITHUB_TOKEN: token, GITHUB_REPOSITORY: "acme/web" };
  const result = await gatedRepo({ suite: "no-such-runner" }).run(["doctor", "--action", "--json"], env);
  expect(statesOf(result)).toEqual(expect.arrayContaining(["warning local-commands", "problem gate-required"]));
  expect(statesOf(result).filter((line) => line.endsWith("local-hooks"))).toEqual(["ok local-hooks"]);
});
