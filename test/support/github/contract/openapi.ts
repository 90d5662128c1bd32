import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { threadId } from "node:worker_threads";
import type { Json } from "../model/state.js";

export type Schemas = Record<string, Json>;
export type Operation = { parameters: Json; body?: Json; replies: Record<string, Json> };
export type Description<T> = { entries: Record<string, T>; schemas: Schemas };

/** Raise this when the pruning changes, so that older cached copies are not read. */
const FORMAT = 1;
const PROSE = new Set(["description", "title", "example", "examples", "discriminator", "default", "nullable"]);
const HOOKS =
  /^(check-(run|suite)|create|delete|installation|issue-comment|issues|merge-group|pull-request|push|repository-edited|status|workflow-run)/;

const schemaName = (ref: string) => ref.slice(ref.lastIndexOf("/") + 1);

/** Rewrites an OpenAPI schema as plain JSON Schema, and gathers the named schemas it refers to. */
function convert(node: Json, source: Json, schemas: Schemas): Json {
  if (Array.isArray(node)) return node.map((each) => convert(each, source, schemas));
  if (typeof node !== "object" || node === null) return node;
  const out: Json = {};
  for (const [key, value] of Object.entries<Json>(node)) {
    if (PROSE.has(key) || key.startsWith("x-")) continue;
    if (key === "properties")
      out[key] = Object.fromEntries(
        Object.entries(value).map(([name, each]) => [name, convert(each, source, schemas)]),
      );
    // GitHub's alternatives overlap, so real replies match more than one of them.
    else out[key === "oneOf" && !node.anyOf ? "anyOf" : key] = convert(value, source, schemas);
  }
  if (node.$ref) {
    out.$ref = schemaName(node.$ref);
    if (!(out.$ref in schemas)) {
      schemas[out.$ref] = true;
      schemas[out.$ref] = convert(source.components.schemas[out.$ref], source, schemas);
    }
  }
  return node.nullable ? { anyOf: [out, { type: "null" }] } : out;
}

/** The descriptions run to megabytes, so the part in use is kept beside the installed packages. */
function load<T>(
  name: string,
  key: unknown,
  prune: (source: Json, take: (schema: Json) => Json) => Record<string, T>,
): Description<T> {
  const folder = dirname(createRequire(import.meta.url).resolve(`@octokit/${name}/package.json`));
  const file = join(folder, "generated/api.github.com.json");
  const digest = createHash("sha1")
    .update(JSON.stringify([FORMAT, statSync(file).size, key]))
    .digest("hex");
  const cache = join(folder, `../../.cache/fake-github/${name}-${digest}.json`);
  if (!existsSync(cache)) {
    const [source, schemas] = [JSON.parse(readFileSync(file, "utf8")), {}];
    const entries = prune(source, (schema) => convert(schema, source, schemas));
    const draft = `${cache}.${process.pid}.${threadId}`;
    mkdirSync(dirname(cache), { recursive: true });
    writeFileSync(draft, JSON.stringify({ entries, schemas }));
    renameSync(draft, cache);
  }
  return JSON.parse(readFileSync(cache, "utf8"));
}

export function describeRoutes(routes: string[]) {
  return load<Operation>("openapi", routes, (source, take) => {
    const follow = (node: Json, kind: string) => (node?.$ref ? source.components[kind][schemaName(node.$ref)] : node);
    const json = (node: Json) => take(node?.content?.["application/json"]?.schema);
    const describe = (route: string): Operation => {
      const [method = "", path = ""] = route.split(" ");
      const operation = source.paths[path]?.[method.toLowerCase()];
      if (!operation) throw new Error(`GitHub describes no ${route}`);
      const named = (operation.parameters ?? []).map((each: Json) => follow(each, "parameters"));
      const properties = Object.fromEntries(named.map((each: Json) => [each.name, take(each.schema)]));
      const successes = Object.entries(operation.responses).filter(([status]) => status.startsWith("2"));
      return {
        parameters: { type: "object", properties, additionalProperties: false },
        body: json(operation.requestBody),
        replies: Object.fromEntries(
          successes.map(([status, reply]) => [status, json(follow(reply, "responses")) ?? true]),
        ),
      };
    };
    return Object.fromEntries(routes.map((route) => [route, describe(route)]));
  });
}

let hooks: Description<Json> | undefined;

export function webhookSchema(name: string, action?: string) {
  hooks ??= load("openapi-webhooks", HOOKS.source, (source, take) => {
    const used = Object.entries<Json>(source.webhooks).filter(([key]) => HOOKS.test(key));
    return Object.fromEntries(
      used.map(([key, { post }]) => [key, take(post.requestBody.content["application/json"].schema)]),
    );
  });
  return { schema: hooks.entries[(action ? `${name}-${action}` : name).replaceAll("_", "-")], schemas: hooks.schemas };
}
