import { chmod, readFile, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { execa } from "execa";
import { generateSchemas } from "./generate-schemas.js";

const common: BuildOptions = { bundle: true, platform: "node", format: "esm", target: "node20", logLevel: "warning" };
// Bundled CommonJS packages still call require() for Node's own modules.
const withRequire = {
  js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
};

// esbuild makes a chunk for each set of commands that share code, and each chunk slows the start.
// Once every command imports the signature check, all that it needs is one chunk.
const sharedCheck: Plugin = {
  name: "shared-check",
  setup: ({ onLoad }) =>
    onLoad({ filter: /local-gates\/(run\/[\w-]+|github)\.ts$/ }, async ({ path }) => ({
      loader: "ts",
      contents: `${await readFile(path, "utf8")}import ${JSON.stringify(resolve("local-gates/run/commits-check.ts"))};`,
    })),
};

const bundles: Record<string, BuildOptions> = {
  // Split, so that a command loads only its own code: the commit hook pays for start-up on every commit.
  "local-gates/teamgate.ts": {
    outdir: "dist/cli",
    splitting: true,
    minify: true,
    // The same code as ES modules, which load faster than the CommonJS that Node is offered.
    alias: { yaml: "./node_modules/yaml/browser/index.js", "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    banner: withRequire,
    external: ["oxc-parser", "@modelcontextprotocol/server", "zod"],
    plugins: [sharedCheck],
  },
  // One file with nothing beside it, so that a release tag runs without an install.
  "action/main.ts": { outdir: "dist/action", banner: withRequire },
  // Split, so that BullMQ is loaded only where there is a Redis.
  "app/main.ts": { outdir: "dist/app", splitting: true, packages: "external" },
  "core/index.ts": { outdir: "dist/core", packages: "external" },
};

await rm("dist", { recursive: true, force: true });
await generateSchemas();
const declarations =
  "core/index.ts --ignoreConfig --noCheck --noResolve --declaration --emitDeclarationOnly --outDir dist/core";
await Promise.all([
  execa("tsc", declarations.split(" "), { preferLocal: true, stdio: "inherit" }),
  ...Object.entries(bundles).map(([entry, options]) => build({ ...common, ...options, entryPoints: [entry] })),
]);
await chmod("dist/cli/teamgate.js", 0o755);
