import { init } from "es-module-lexer";
import fc from "fast-check";
import { beforeAll, expect, it } from "vitest";
import { changedRows, changedScenes, markedIds } from "../../../../core/local/selection/exit-ids.js";
import { ImportGraph } from "../../../../core/local/selection/import-graph.js";
import { lexImports } from "../../../../core/local/selection/lex-imports.js";
import { parseImports } from "../../../../core/local/selection/parse-imports.js";

beforeAll(() => init());

const importsOf = (text) => lexImports(text) ?? parseImports("x.tsx", text);

const IMPORTS = [
  'import a from "./m";',
  "import './m';",
  'import {\r\n  b,\r\n} from\r\n  "./m";',
  'import type { C } from "./m";',
  'import d from /* why */ "./m" with { type: "json" };',
  'export * from "./m";',
  'export { e as f } from "./m";',
  'async function g() {\n  await import(\n    /* chunk */ "./m"\n  );\n}',
  "void import(`./m`);",
  'const { h } = require("./m");',
  'require.resolve("./m");',
  'import i = require("./m");',
  'type J = import("./m").J;',
  'vi.mock("./m", () => ({}));',
  'await vi.importActual<object>("./m");',
  "const k = <p>it's {import('./m')} isn't</p>;",
];
const DECOYS = [
  '// import a from "./no";',
  '/* require("./no") */',
  "const l = \"import('./no')\";",
  'const m = `\nimport a from "./no";\n`;',
  'const n = /import "no"/;',
  'loader.require("./no");',
  'const o = <p>import "./no" here</p>;',
  "const p = <p>don't</p>;",
  "void import(name);",
  "void import.meta.url;",
];

it.each(IMPORTS)("finds the import in %j", (text) => {
  expect(importsOf(`\uFEFF${text}\n`)).toEqual(["./m"]);
});

it.each(DECOYS)("finds none in %j", (text) => {
  expect(importsOf(text)).toEqual([]);
});

it("finds exactly the imports in any mixture", () => {
  fc.assert(
    fc.property(fc.shuffledSubarray([...IMPORTS, ...DECOYS], { maxLength: 5 }), (parts) => {
      const text = parts.map((part, index) => part.replace("./m", `./m${index}`)).join("\n");
      expect(importsOf(text)).toEqual(parts.flatMap((part, index) => (IMPORTS.includes(part) ? `./m${index}` : [])));
    }),
    { seed: 6, numRuns: 1000 },
  );
});

it("says when a module does not parse", () => {
  expect(importsOf('import { from "./m" (')).toBeNull();
});

it.each([
  ["./a.js", "src/a.ts", true],
  ["./a.js", "src/a.tsx", true],
  ["./a.mjs", "src/a.mts", true],
  ["./a.mjs", "src/a.ts", false],
  ["./a", "src/a.jsx", true],
  ["./a", "src/a.d.ts", true],
  ["./a", "src/a.css", false],
  ["./a.config", "src/a.config.ts", true],
  ["./a", "src/a/index.ts", true],
  ["./hidden", "src/hidden/index.ts", false],
  ["./hidden/", "src/hidden/index.ts", true],
  [".", "src/index.ts", true],
  ["..", "index.js", true],
  ["../data/a b.txt?raw", "data/a b.txt", true],
  ["./(locales)/*.js", "src/(locales)/fr.ts", true],
  ["a", "src/a.ts", false],
])("resolves %s to %s: %s", (specifier, path, resolves) => {
  const graph = new ImportGraph(new Set(["src/hidden.ts"]), () => []);
  graph.add("src/x.ts", [specifier]);
  expect(graph.importersOf(path)).toEqual(resolves ? ["src/x.ts"] : []);
});

it("finds exit ids in markers", () => {
  expect(markedIds(["return 2; // exit: a.b, a.c-d", "exit: no"])).toEqual(["a.b", "a.c-d"]);
});

it("finds the ids of changed and added rows", () => {
  expect(changedRows(['[{"id":"a","code":1},{"id":"b"}]', '[{"id":"a","code":2},{"id":"b"},{"id":"c"}]'])).toEqual([
    "a",
    "c",
  ]);
});

it("takes every id when the contract does not parse", () => {
  expect(changedRows(["[]", "[,"])).toBe("all");
});

const before = "const é = 1;\nscene('a', () => {\n  run('})');\n});\nscene('b', () => {});\n";
const scenes = (after) => changedScenes("x.ts", [before, after]);

it("finds the id of a changed scene", () => {
  expect(scenes(before.replace("run", "walk"))).toEqual(["a"]);
});

it("finds the id of an added scene, whatever the line endings", () => {
  expect(scenes(`${before}\nscene("c", () => {});`.replaceAll("\n", "\r\n"))).toEqual(["c"]);
});

it("takes every id when code outside the scenes changes", () => {
  expect(scenes(before.replace("1", "2"))).toBe("all");
});
