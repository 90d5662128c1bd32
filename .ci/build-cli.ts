import { chmod, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";

// esbuild makes a chunk for each set of import() targets that share code, and each chunk slows the start.
// Once all targets import the entry point, all that it needs is one chunk. The same then goes for the signature check,
// and for `todo`.
const fewerChunks: Plugin = {
  name: "fewer-chunks",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import" ? { path: relative(".", join(resolveDir, path)), namespace: "on-demand" } : null,
    );
    onLoad({ filter: /./, namespace: "on-demand" }, ({ path }) => ({
      resolveDir: ".",
      contents: `import "./local-gates/main.js";
        import "./local-gates/run/check.js";
        ${/\/(check|hook-run)\.js$/.test(path) ? "" : 'import "./local-gates/run/todo.js";'}
        export * from ${JSON.stringify(`./${path}`)};`,
    }));
  },
};

/** The commit hook pays for start-up on every commit, so a command loads only its own code, through a code cache. */
export async function buildCli(common: BuildOptions): Promise<void> {
  const options = { ...common, outdir: "dist/cli", minify: true };
  const { metafile } = await build({
    ...options,
    entryPoints: ["local-gates/main.ts"],
    splitting: true,
    metafile: true,
    // The same code as ES modules, from which esbuild can drop what is not used.
    alias: { yaml: "./node_modules/yaml/browser/index.js", "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    external: ["oxc-parser", "@modelcontextprotocol/server", "zod"],
    plugins: [fewerChunks],
  });

  // esbuild splits only ES modules, and the code cache takes only scripts, which cannot call import().
  const asScripts: BuildOptions = {
    ...options,
    format: "cjs",
    supported: { "dynamic-import": false },
    define: { "import.meta.dirname": "__dirname" },
    logOverride: { "empty-import-meta": "error" },
  };
  const chunks = Object.keys(metafile.outputs);
  await build({
    ...asScripts,
    entryPoints: chunks,
    bundle: false,
    allowOverwrite: true,
    banner: { js: '"use strict";' },
  });
  await build({ ...asScripts, entryPoints: ["local-gates/teamgate.ts"] });
  await writeFile("dist/cli/package.json", '{ "type": "commonjs" }\n');
  await chmod("dist/cli/teamgate.js", 0o755);
}
