import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import type { DocumentNode, GraphQLSchema, SelectionSetNode } from "graphql";
import { LRUCache } from "lru-cache";
import type { Json } from "../model/state.js";

const require = createRequire(import.meta.url);
let loaded: { graphql: typeof import("graphql"); schema: GraphQLSchema } | undefined;

/** Loaded at the first query, because most tests send none and the schema runs to megabytes. */
export function engine() {
  if (loaded) return loaded;
  const graphql = require("graphql");
  // The package does not export this file, and importing the package would build the schema a second time.
  const file = new URL("../../../../node_modules/@octokit/graphql-schema/schema.json", import.meta.url);
  const description = JSON.parse(readFileSync(file, "utf8"));
  loaded = { graphql, schema: graphql.buildClientSchema(description.data ?? description, { assumeValid: true }) };
  return loaded;
}

type Parsed = { document?: DocumentNode; faults: string[] };
const parsed = new LRUCache<string, Parsed>({ max: 200 });

function parse(query: string): Parsed {
  const { graphql, schema } = engine();
  try {
    const document = graphql.parse(query);
    return { document, faults: graphql.validate(schema, document).map(({ message }) => message) };
  } catch (error) {
    return { faults: [String(error)] };
  }
}

/** GitHub prices a query by the page sizes that it asks for, however few items there turn out to be. */
function size(document: DocumentNode, root: SelectionSetNode, variables: Json) {
  const total = { requests: 0, nodes: 0 };
  function walk({ selections }: SelectionSetNode, parents: number) {
    for (const each of selections) {
      const named = each.kind === "FragmentSpread" && each.name.value;
      const part: Json = named ? document.definitions.find((one: Json) => one.name?.value === named) : each;
      const bound = part.arguments?.find(({ name }: Json) => name.value === "first" || name.value === "last");
      const count = Number(bound && engine().graphql.valueFromASTUntyped(bound.value, variables)) || 0;
      if (count) total.requests += parents;
      total.nodes += parents * count;
      if (part.selectionSet) walk(part.selectionSet, parents * (count || 1));
    }
  }
  walk(root, 1);
  return total;
}

export type Query = Parsed & {
  variables: Json;
  operationName?: string;
  /** How many mutations it holds. */
  mutations: number;
  points: number;
  nodes: number;
};

export function readQuery({ query = "", variables = {}, operationName }: Json = {}): Query {
  const { document, faults } = parsed.get(query) ?? parse(query);
  parsed.set(query, { document, faults });
  const { graphql } = engine();
  const read = { document, faults, variables, operationName, mutations: 0, points: 1, nodes: 0 };
  const operation = document && faults.length === 0 && graphql.getOperationAST(document, operationName);
  if (!operation) return read;
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && graphql.valueFromASTUntyped(defaultValue),
  ]);
  const { requests, nodes } = size(document, operation.selectionSet, { ...Object.fromEntries(defaults), ...variables });
  const mutations = operation.operation === "mutation" ? operation.selectionSet.selections.length : 0;
  return { ...read, mutations, nodes, points: Math.max(1, Math.round(requests / 100)) };
}
