import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";

function onBranch(files) {
  const repo = gitRepo();
  repo.commit("Start", files);
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  repo.git("switch", "-qc", "feat/x");
  return repo;
}

const select = (cwd, env = {}, ...args) => teamgate(["select", "--json", ...args], { cwd, env });
const filesOf = ({ json }) => json.selected.map(({ file }) => file);

it("follows committed, edited, deleted, renamed and untracked files, from a subfolder of a linked worktree", async () => {
  const repo = onBranch({
    "tsconfig.json": '{ "extends": "./config/base.json" }',
    "config/base.json": '{ // comment\n "compilerOptions": { "paths": { "@/*": ["../src/*"] } } }',
    "src/committed.ts": "",
    "src/edited é.tsx": "",
    "src/deleted/index.ts": "",
    "src/renamed.ts": "export const renamed = 1;\n",
    "test/1.test.ts": 'import "@/committed";',
    "test/2 two.test.tsx": "const a = <p>it's {import('../src/edited é.js')}</p>;",
    "test/3.test.cjs": 'require("../src/deleted");',
    "test/4.test.ts": 'export * from "../src/renamed.js";',
    "src/view/jsx-runtime.ts": "",
    "test/5.test.tsx": "/** @jsxImportSource ../src/view */",
    "test/gone.test.ts": 'import "@/committed";',
    "test/unrelated.test.ts": '// import "@/committed";',
  });
  repo.git("mv", "src/renamed.ts", "src/moved.ts");
  repo.commit("Change", { "src/committed.ts": "1" });
  const linked = join(tempDir(), "linked tree");
  repo.git("worktree", "add", "-qb", "other", linked);
  repoAt(linked).write({
    "src/edited é.tsx": "1",
    "src/deleted/index.ts": null,
    "src/view/jsx-runtime.ts": "1",
    "test/gone.test.ts": null,
    "test/new.test.ts": "",
    "yarn.lock": "",
  });

  const result = await select(join(linked, "src"));
  expectExit(result, "select.selected");
  expect(result.json.selected).toEqual([
    { file: "test/new.test.ts", reason: "touched" },
    { file: "test/1.test.ts", reason: "imports src/committed.ts" },
    { file: "test/3.test.cjs", reason: "imports src/deleted/index.ts" },
    { file: "test/2 two.test.tsx", reason: "imports src/edited é.tsx" },
    { file: "test/4.test.ts", reason: "imports src/renamed.ts" },
    { file: "test/5.test.tsx", reason: "imports src/view/jsx-runtime.ts" },
  ]);
  expect((await teamgate(["select"], { cwd: linked })).stdout).toContain("no known test covers yarn.lock");
});

it("compares with the newest fork from an integration branch, unless a base is named", async () => {
  const repo = onBranch({});
  repo.commit("Integrated", { "test/a.test.ts": "" });
  repo.git("branch", "round/1");
  repo.commit("Mine", { "test/b.test.ts": "" });
  repo.git("branch", "round/2");
  const both = ["test/a.test.ts", "test/b.test.ts"];
  const env = { GATE_INTEGRATION: "missing round/1 main feat/x" };

  expect(filesOf(await select(repo.dir, env))).toEqual(["test/b.test.ts"]);
  expect(filesOf(await select(repo.dir, { ...env, GATE_BASE: "main" }))).toEqual(both);
  expect(filesOf(await select(repo.dir, { GATE_BASE: "main" }, "--base", "round/1"))).toEqual(["test/b.test.ts"]);
  repo.write({ ".github/teamgate.yml": "integration: ['round/*']" });
  expect(filesOf(await select(repo.dir))).toEqual([]);
});

it("reads the limits from the environment, and the exit ids from the change", async () => {
  const repo = onBranch({
    "src/a.ts": "f(); // exit: a.old\ng(); // exit: a.same\n",
    "test/1.test.ts": 'import "../src/a.js";',
    "test/exit-codes.test.ts": "scene('a.scene', () => 1);\n",
    "contract/exit-codes.json": "[]",
    "src/broken.ts": 'import { from "./a.js" (',
    "tsconfig.json": '{ "extends": "not-installed" }',
    "src/bare.ts": 'import "bare";',
  });
  repo.write({
    "src/a.ts": "g(); // exit: a.same\n",
    "src/new.ts": "// exit: a.new",
    "contract/exit-codes.json": '[{ "id": "a.row" }]',
  });
  const { json } = await select(repo.dir, { HUB_IMPORTERS: "0" });
  expect(json).toMatchObject({
    selected: [{ file: "test/exit-codes.test.ts", reason: "exit ids" }],
    deferred: [{ file: "test/1.test.ts", reason: "imports src/a.ts" }],
    exit_ids: ["a.new", "a.old", "a.row"],
    unaccounted: ["src/new.ts"],
    unparsed: ["tsconfig.json", "src/broken.ts"],
  });

  repo.write({ "scripts/contract.ts": "" });
  expect((await select(repo.dir, { DEPTH1_MAX: "0" })).json).toMatchObject({
    selected: [{ file: "test/exit-codes.test.ts" }],
    deferred: [{ reason: "depth-1 tail over 0" }],
    exit_ids: [],
  });
});

it("refuses a base or a knob that it cannot use", async () => {
  const repo = onBranch({});
  expectExit(await select(repo.dir, {}, "--base=--all"), "select.base");
  const knob = await select(repo.dir, { HUB_IMPORTERS: "ten" });
  expectExit(knob, "select.invocation");
  expect(knob.json.error.message).toContain("HUB_IMPORTERS");
});
