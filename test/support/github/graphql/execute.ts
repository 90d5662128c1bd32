import type { GraphQLError, GraphQLFieldResolver } from "graphql";
import { Refusal } from "../model/refusal.js";
import type { Json } from "../model/state.js";
import { MUTATIONS } from "./mutations.js";
import { type Context, type Node, QueryError } from "./node.js";
import { QUERIES } from "./repository.js";
import { engine, type Query } from "./schema.js";

const MOST_NODES = 500_000;
const TYPES: Record<number, string> = { 401: "FORBIDDEN", 403: "FORBIDDEN", 404: "NOT_FOUND" };

const fieldResolver: GraphQLFieldResolver<Node, Context> = (node, args, context, { fieldName, parentType }) => {
  if (!(fieldName in node)) throw new Error(`the fake has no ${parentType.name}.${fieldName}`);
  const value = node[fieldName];
  return typeof value === "function" ? value(args, context) : value;
};

function typeOf({ originalError: cause }: GraphQLError) {
  if (cause instanceof Refusal) return TYPES[cause.status] ?? "UNPROCESSABLE";
  return cause instanceof QueryError ? cause.type : undefined;
}

/** The body of the answer. `violated` is told of a query that GitHub would never run, and of a field the fake lacks. */
export function execute(query: Query, context: Context, violated: (what: string) => void): Json {
  const { document, variables: variableValues, operationName, mutations, nodes } = query;
  const faults = nodes > MOST_NODES ? [`This query requests up to ${nodes} possible nodes.`] : query.faults;
  for (const fault of faults) violated(fault);
  if (!document || faults.length > 0) return { errors: faults.map((message) => ({ message })) };
  const { graphql, schema } = engine();
  const { data, errors } = graphql.executeSync({
    ...{ schema, document, variableValues, operationName, fieldResolver },
    rootValue: mutations > 0 ? MUTATIONS : QUERIES,
    contextValue: context,
  });
  const typed = errors?.map((error) => ({ type: typeOf(error), ...error.toJSON() }));
  for (const { type, message } of typed ?? []) if (!type || type.includes("PAGINATION")) violated(message);
  return { data, errors: typed };
}
