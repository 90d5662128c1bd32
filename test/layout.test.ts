import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync, Visitor } from "oxc-parser";
import { describe, expect, it } from "vitest";

const TOP_LEVEL = `core app action local-gates schema test docs
  package.json package-lock.json tsconfig.json action.yml app.yml README.md LICENSE`.split(/\s+/);
const RULE_FOLDERS =
  "team signatures markers review commands ledger selection guards round paces report documents adoption";
const WRAPPERS = ["app", "action", "local-gates"];
const CLI_ONLY = /^core\/local\//;

/** What a rule may import from outside the project. Add a library only if it touches no network, disk or clock. */
const PURE = `node:vm node:util node:crypto node:path ajv badge-maker diff es-module-lexer fast-xml-parser
  fastest-levenshtein markdown-it ms oxc-parser picomatch resolve-pkg-maps semver yaml`.split(/\s+/);
const IMPURE_GLOBALS = ["fetch", "setTimeout", "setInterval", "setImmediate", "require"];

const isRule = (path) => path.startsWith("core/") && RULE_FOLDERS.split(" ").includes(path.split("/")[1]);
const isPackage = (target) => !/\.(ts|json)$/.test(target);
const packageOf = (target) => target.split("/", target.startsWith("@") ? 2 : 1).join("/");

/** What a module imports, as project paths or package names, and which impure globals it uses. */
function read(path, text) {
  const imports = [];
  const impure = [];
  const imported = ({ source }) => {
    const name = source?.value;
    if (name) imports.push(name.startsWith(".") ? join(dirname(path), name).replace(/\.js$/, ".ts") : name);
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
  const [top, folder] = path.split("/");
  if (/^(probot|@probot\/.*)$/.test(packageOf(target))) return top === "app";
  if (/^(test|\.ci)\//.test(target)) return false;
  if (WRAPPERS.includes(target.split("/")[0])) return target.startsWith(`${top}/`);
  if (top !== "core" || target.startsWith("schema/")) return true;
  if (folder === "local") return true;
  if (isRule(path)) return isPackage(target) ? PURE.includes(packageOf(target)) : isRule(target);
  if (folder !== "flows") return true;
  return !/^(core\/adapters\/|node:(fs|child_process|https?|net|os)\b|execa$|@octokit\/)/.test(target);
}

function faultsOf(sources) {
  const modules = new Map(Object.entries(sources).map(([path, text]) => [path, read(path, text)]));
  const faults = [...modules].flatMap(([path, { imports, impure }]) => [
    ...imports.filter((target) => !mayImport(path, target)).map((target) => `${path} imports ${target}`),
    ...(isRule(path) ? impure.map((name) => `${path} uses ${name}`) : []),
  ]);
  const shipped = new Set([...modules.keys()].filter((path) => /^(app\/|action\/|core\/index\.ts$)/.test(path)));
  for (const path of shipped) {
    for (const target of modules.get(path)?.imports ?? []) {
      if (CLI_ONLY.test(target)) faults.push(`${path} brings ${target} out of the CLI`);
      else shipped.add(target);
    }
  }
  return faults;
}

describe("this project", () => {
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    encoding: "utf8",
  });
  const files = listed.split("\0").filter((path) => path && existsSync(path));
  const source = files.filter((path) => /^(core|app|action|local-gates)\/.*\.ts$/.test(path));

  it("has only the known folders and files at its top", () => {
    expect(files.filter((path) => !path.startsWith(".") && !TOP_LEVEL.includes(path.split("/")[0]))).toEqual([]);
  });

  it("has only rules, flows and adapters in core", () => {
    const known = (path) =>
      isRule(path) || /^core\/(local\/|flows\/|adapters\/(github|git|machine)\/|index\.ts$)/.test(path);
    expect(source.filter((path) => path.startsWith("core/") && !known(path))).toEqual([]);
  });

  it("imports in one direction, and keeps its rules pure", () => {
    expect(source).toContain("core/team/policy.ts");
    expect(faultsOf(Object.fromEntries(source.map((path) => [path, readFileSync(path, "utf8")])))).toEqual([]);
  });
});

it.each([
  ["core/team/a.ts", 'import "node:fs/promises"', "imports node:fs/promises"],
  ["core/team/a.ts", 'import type { B } from "../flows/b.js"', "imports core/flows/b.ts"],
  ["core/documents/a.ts", "process.env.HOME", "uses process.env"],
  ["core/review/a.ts", "Date.now()", "uses Date.now"],
  ["core/review/a.ts", "new Date()", "uses new Date()"],
  ["core/round/a.ts", "setTimeout(f, 1)", "uses setTimeout"],
  ["core/flows/a.ts", 'await import("../adapters/git/git.js")', "imports core/adapters/git/git.ts"],
  ["core/adapters/git/a.ts", 'import "../../../app/b.js"', "imports app/b.ts"],
  ["action/a.ts", 'export * from "../local-gates/b.js"', "imports local-gates/b.ts"],
  ["action/a.ts", 'import "probot"', "imports probot"],
])("refuses %s with %s", (path, text, fault) => {
  expect(faultsOf({ [path]: text })).toEqual([`${path} ${fault}`]);
});

it("refuses the CLI's own code behind the App, however indirectly", () => {
  const sources = { "app/a.ts": 'import "../core/flows/b.js"', "core/flows/b.ts": 'import "./guards/c.js"' };
  expect(faultsOf(sources)).toEqual(["core/flows/b.ts brings core/flows/guards/c.ts out of the CLI"]);
});
