import type { Account } from "../../policy/commenter.js";

/** A deleted account comes as null. */
export function accountOf(user: { id: number; login: string; type: string } | null): Account {
  return { login: user?.login.toLowerCase() ?? "ghost", id: user?.id, isBot: user?.type === "Bot" };
}
