import { authorize } from "../http/access.js";
import type { Actor, Json, Repo } from "../model/state.js";
import type { World } from "../model/world.js";
import { nodeId, userJson } from "../payloads/accounts.js";

/**
 * A GraphQL object. A field is a value, or a function of its arguments and the context, called only when asked for.
 * Functions that build nodes are named for the type, so adding a field is one line in one of them.
 */
export type Node = { __typename?: string; [field: string]: Json | ((args: Json, context: Context) => Json) };
export type Context = { world: World; by: Actor; rate: Json };

/** An error with GitHub's `type`, which is answered with status 200. */
export class QueryError extends Error {
  type: string;

  constructor(type: string, message: string) {
    super(message);
    this.type = type;
  }
}

export function fail(type: string, message: string): never {
  throw new QueryError(type, message);
}

/** A field that needs a permission, written as for a REST route. */
export function needing(permission: string, repo: Repo, resolve: (args: Json, context: Context) => Json) {
  return (args: Json, context: Context) => {
    need(permission, repo, context);
    return resolve(args, context);
  };
}

export function need(permission: string, repo: Repo, { by }: Context) {
  const name = permission.endsWith(":write") ? "POST" : "GET";
  authorize(by, { name, permission, handle() {} }, repo, { repo: repo.name });
}

const cursorAt = (index: number) => Buffer.from(`cursor:${index}`).toString("base64");
const indexAt = (cursor: string) => Number(Buffer.from(cursor, "base64").toString().split(":")[1]);

/** One page of a list. As on GitHub, its items are given only with a `first` or `last` of at most 100. */
export function connection<T>(items: T[], { first, last, after, before }: Json, toNode: (item: T) => Node): Node {
  if ((first ?? last) > 100)
    fail("EXCESSIVE_PAGINATION", `Requesting ${first ?? last} records on the connection exceeds the limit of 100.`);
  let [from, to] = [after ? indexAt(after) + 1 : 0, before ? indexAt(before) : items.length];
  if (first != null) to = Math.min(to, from + first);
  if (last != null) from = Math.max(from, to - last);
  const nodes = () =>
    (first ?? last) == null
      ? fail("MISSING_PAGINATION_BOUNDARIES", "You must provide a `first` or `last` value to paginate the connection.")
      : items.slice(from, to).map((item) => toNode(item));
  const cursors = from < to ? [cursorAt(from), cursorAt(to - 1)] : [null, null];
  return {
    totalCount: items.length,
    nodes,
    edges: () => nodes().map((node, index) => ({ node, cursor: cursorAt(from + index) })),
    pageInfo: {
      hasNextPage: to < items.length,
      hasPreviousPage: from > 0,
      startCursor: cursors[0],
      endCursor: cursors[1],
    },
  };
}

export const ids = (type: string, id: number) => ({
  __typename: type,
  id: nodeId(type, id),
  databaseId: id,
  fullDatabaseId: `${id}`,
});

/** For a field of type User, where a bot keeps its "[bot]". */
export function userNode(world: World, login?: string | null): Node | null {
  if (!login) return null;
  const account = userJson(world, login);
  return { ...ids("User", account.id), login: account.login, url: account.html_url };
}

/** For a field of type Actor, where a bot's login has no "[bot]". */
export function actorNode(world: World, login?: string): Node | null {
  const user = userNode(world, login);
  if (!user || !login?.endsWith("[bot]")) return user;
  return { ...user, ...ids("Bot", user.databaseId), login: login.slice(0, -"[bot]".length) };
}
