import type { Repo, Role } from "./state.js";

const ROLES: Role[] = ["none", "read", "triage", "write", "maintain", "admin"];

export function roleOf(repo: Repo, login: string): Role {
  const same = (other: string) => other.toLowerCase() === login.toLowerCase();
  const given = same(repo.owner) ? "admin" : Object.entries(repo.collaborators).find(([name]) => same(name))?.[1];
  if (given && given !== "none") return given;
  return repo.private ? "none" : "read";
}

export const hasRole = (repo: Repo, login: string, least: Role) =>
  ROLES.indexOf(roleOf(repo, login)) >= ROLES.indexOf(least);
