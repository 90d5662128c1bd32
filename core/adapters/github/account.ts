import type { Account } from "../../policy/commenter.js";

/** A deleted account comes as null. */
export function accountOf(user: { id: number; login: string; type: string } | null): Account {
  return { login: user?.login.toLowerCase() ?? "ghost", id: user?.id, isBot: user?.type === "Bot" };
}

export type ActorNode = { __typename?: string; login: string; databaseId?: number };

/** GraphQL leaves `[bot]` off a bot's login, except in fields such as `resolvedBy`, whose type is `User`. */
export function accountOfActor(actor: ActorNode | null): Account {
  const login = `${actor?.login.toLowerCase() ?? "ghost"}${actor?.__typename === "Bot" ? "[bot]" : ""}`;
  return { login, id: actor?.databaseId, isBot: login.endsWith("[bot]") };
}
