import { rm } from "node:fs/promises";
import { type BuildOptions, build } from "esbuild";
import { execa } from "execa";
import { buildCli } from "./build-cli.js";
import { generateSchemas } from "./generate-schemas.js";

const common: BuildOptions = { bundle: true, platform: "node", format: "esm", target: "node20", logLevel: "warning" };
// Bundled CommonJS packages still call require() for Node's own modules.
const withRequire = {
  js: 'import { createRequire as __createRequire } from "node:module"; const require = __createRequire(import.meta.url);',
};

const bundles: Record<string, BuildOptions> = {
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
  buildCli(common),
  ...Object.entries(bundles).map(([entry, options]) => build({ ...common, ...options, entryPoints: [entry] })),
]);
