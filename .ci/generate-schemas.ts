import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Ajv } from "ajv";
import standalone from "ajv/dist/standalone/index.js";
import { build } from "esbuild";
import { compile } from "json-schema-to-typescript";

const OUT = "schema/generated";

/**
 * Turns each schema into a module with its types and a ready validator. Compiling at run time
 * would double the CLI's start-up.
 */
export async function generateSchemas(): Promise<void> {
  await rm(OUT, { recursive: true, force: true });
  const paths = (await readdir("schema", { recursive: true })).filter((path) => path.endsWith(".schema.json"));
  await Promise.all(paths.map(generate));
}

async function generate(path: string): Promise<void> {
  const schema = JSON.parse(await readFile(join("schema", path), "utf8"));
  const out = join(OUT, dirname(path), basename(path, ".schema.json"));
  await mkdir(dirname(out), { recursive: true });

  const ajv = new Ajv({
    // A tool's SARIF can be 32 MiB, and an error for each of its entries would not fit in memory.
    allErrors: path !== "sarif.schema.json",
    allowUnionTypes: true,
    discriminator: true,
    inlineRefs: false,
    strictTypes: false,
    code: { source: true, esm: true },
  });
  const validator = standalone.default(ajv, ajv.compile(schema));
  await build({
    stdin: { contents: `${validator}\nexport const schema = ${JSON.stringify(schema)};`, resolveDir: "." },
    bundle: true,
    format: "esm",
    outfile: `${out}.js`,
  });

  const types = await compile(schema, schema.title, {
    additionalProperties: false,
    bannerComment: "",
    format: false,
    ignoreMinAndMaxItems: true,
  });
  await writeFile(
    `${out}.d.ts`,
    `${types}
export declare const validate: { (data: unknown): data is ${schema.title}; errors?: import("ajv").ErrorObject[] | null };
export declare const schema: object;
`,
  );
}
