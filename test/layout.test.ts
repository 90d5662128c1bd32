import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync, Visitor } from "oxc-parser";
import { describe, expect, it } from "vitest";

const TOP_LEVEL = `core app action local-gates schema test docs
  package.json package-lock.json tsconfig.json action.yml app.yml README.md LICENSE`.split(/\s+/);
const WRAPPERS = ["app", "action", "local-gates"];

/** The folders of `core`. Each imports only itself and those before it. */
const ORDER = "base policy verdict ports ledger context gates commands jobs queries adapters local".split(" ");

/** What pure code may import from outside the project. Add a library only if it touches no network, disk or clock. */
const PURE = `node:vm node:util node:crypto node:path ajv badge-maker diff es-module-lexer fast-xml-parser
  fastest-levenshtein markdown-it ms oxc-parser p-queue picomatch semver yaml`.split(/\s+/);
const IMPURE_GLOBALS = ["fetch", "setTimeout", "setInterval", "setImmediate", "require"];
const INPUT_AND_OUTPUT = /^(node:(fs|child_process|https?|net|os)\b|@octokit\/)/;

const isPure = (path) => /^core\/(base|policy|verdict|(.+\/)?rules)\//.test(path);
const isPackage = (target) => !/\.(ts|json)$/.test(target);
const packageOf = (target) => target.split("/", target.startsWith("@") ? 2 : 1).join("/");
const gateOf = (path) => /^core\/gates\/([^/]+)\//.exec(path)?.[1];

/** The library's entry point comes after the last folder that the App and the Action share without adapters. */
const rankOf = (path) => ORDER.indexOf(path === "core/index.ts" ? "queries" : path.split("/")[1]);

/** What a module imports, as project paths or package names, and which impure globals it uses. */
function read(path, text) {
  const imports = [];
  const impure = [];
  const imported = ({ source, importKind, exportKind }) => {
    const name = source?.value;
    if (!name) return;
    const target = name.startsWith(".") ? join(dirname(path), name).replace(/\.js$/, ".ts") : name;
    imports.push({ target, onlyTypes: importKind === "type" || exportKind === "type" });
  };
  new Visitor({
    ImportDeclaration: imported,
    ImportExpression: imported,
    ExportAllDeclaration: imported,
    ExportNamedDeclaration: imported,
    MemberExpression({ object, property }) {
      const name = `${object.name}.${property.name}`;
      if (/^(process|globalThis|performance)\.|^Date\.now$/.test(name)) impure.push(name);
    },
    CallExpression: ({ callee }) => IMPURE_GLOBALS.includes(callee.name) && impure.push(callee.name),
    NewExpression: (node) => node.callee.name === "Date" && node.arguments.length === 0 && impure.push("new Date()"),
  }).visit(parseSync(path, text).program);
  return { imports, impure };
}

function mayImport(path, target) {
  const [top] = path.split("/");
  if (/^(probot|@probot\/.*)$/.test(packageOf(target))) return top === "app";
  if (/^(test|\.ci)\//.test(target)) return false;
  if (WRAPPERS.includes(target.split("/")[0])) return target.startsWith(`${top}/`);
  if (top !== "core") return top === "local-gates" || !target.startsWith("core/local/");
  if (target.startsWith("schema/")) return true;
  if (isPackage(target)) return rankOf(path) >= ORDER.indexOf("adapters") || !INPUT_AND_OUTPUT.test(target);
  if (gateOf(path) && target.startsWith("core/gates/")) return gateOf(path) === gateOf(target);
  return rankOf(target) <= rankOf(path);
}

/** Why a module is not pure: the first input, output or clock that it reaches through its imports. */
function impurityOf(start, modules) {
  const reached = new Set([start]);
  for (const path of reached) {
    const { imports = [], impure = [] } = modules.get(path) ?? {};
    const through = path === start ? "" : ` through ${path}`;
    if (impure.length > 0) return `uses ${impure[0]}${through}`;
    for (const { target } of imports.filter(({ onlyTypes }) => !onlyTypes)) {
      if (!isPackage(target)) reached.add(target);
      else if (!PURE.includes(packageOf(target))) return `uses ${target}${through}`;
    }
  }
  return null;
}

function faultsOf(sources) {
  const modules = new Map(Object.entries(sources).map(([path, text]) => [path, read(path, text)]));
  return [...modules].flatMap(([path, { imports }]) => {
    const wrong = imports.filter(({ target }) => !mayImport(path, target)).map(({ target }) => `imports ${target}`);
    const impurity = isPure(path) && impurityOf(path, modules);
    return [...wrong, ...(impurity ? [impurity] : [])].map((fault) => `${path} ${fault}`);
  });
}

describe("this project", () => {
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    encoding: "utf8",
  });
  const files = listed.split("\0").filter((path) => path && existsSync(path));
  const source = files.filter((path) => /^(core|app|action|local-gates)\/.*\.ts$/.test(path));
  const textOf = Object.fromEntries(source.map((path) => [path, readFileSync(path, "utf8")]));

  it("has only the known folders and files at its top", () => {
    expect(files.filter((path) => !path.startsWith(".") && !TOP_LEVEL.includes(path.split("/")[0]))).toEqual([]);
  });

  it("has only the known folders in core", () => {
    expect(source.filter((path) => path.startsWith("core/") && rankOf(path) < 0)).toEqual([]);
  });

  it("imports in one direction, and keeps its rules pure", () => {
    expect(source).toContain("core/policy/policy.ts");
    expect(faultsOf(textOf)).toEqual([]);
  });

  it("keeps what only the CLI uses to under a tenth of the shared core", () => {
    const reached = new Set(source.filter((path) => /^(app\/|action\/|core\/index\.ts$)/.test(path)));
    for (const path of reached)
      for (const { target } of read(path, textOf[path]).imports) if (target in textOf) reached.add(target);
    const shared = source.filter((path) => /^core\/(?!local\/)/.test(path));
    const linesIn = (paths) => paths.reduce((sum, path) => sum + textOf[path].split("\n").length, 0);
    expect(linesIn(shared.filter((path) => !reached.has(path))) / linesIn(shared)).toBeLessThan(0.1);
  });
});

it.each([
  ["core/policy/a.ts", 'import "node:timers/promises"', "uses node:timers/promises"],
  ["core/policy/a.ts", 'import type { B } from "../verdict/b.js"', "imports core/verdict/b.ts"],
  ["core/base/a.ts", "process.env.HOME", "uses process.env"],
  ["core/gates/review/rules/a.ts", "Date.now()", "uses Date.now"],
  ["core/gates/review/rules/a.ts", "new Date()", "uses new Date()"],
  ["core/local/rounds/rules/a.ts", "setTimeout(f, 1)", "uses setTimeout"],
  ["core/gates/review/a.ts", 'import "../signatures/b.js"', "imports core/gates/signatures/b.ts"],
  ["core/gates/review/a.ts", 'import "../index.js"', "imports core/gates/index.ts"],
  ["core/jobs/a.ts", 'await import("../adapters/github/api.js")', "imports core/adapters/github/api.ts"],
  ["core/jobs/a.ts", 'import "node:fs"', "imports node:fs"],
  ["core/adapters/a.ts", 'import "../local/b.js"', "imports core/local/b.ts"],
  ["core/adapters/a.ts", 'import "../../app/b.js"', "imports app/b.ts"],
  ["core/index.ts", 'import "./local/b.js"', "imports core/local/b.ts"],
  ["app/a.ts", 'import type { B } from "../core/local/b.js"', "imports core/local/b.ts"],
  ["action/a.ts", 'import "../core/local/b.js"', "imports core/local/b.ts"],
  ["action/a.ts", 'export * from "../local-gates/b.js"', "imports local-gates/b.ts"],
  ["action/a.ts", 'import "probot"', "imports probot"],
])("refuses %s with %s", (path, text, fault) => {
  expect(faultsOf({ [path]: text })).toEqual([`${path} ${fault}`]);
});

it("refuses a rule that reaches the clock through another module", () => {
  const sources = { "core/context/rules/a.ts": 'import "../b.js"', "core/context/b.ts": "Date.now()" };
  expect(faultsOf(sources)).toEqual(["core/context/rules/a.ts uses Date.now through core/context/b.ts"]);
});
