import { generateKeyPairSync, type KeyObject, verify } from "node:crypto";
import { refuse } from "../model/refusal.js";
import { hasRole } from "../model/roles.js";
import { type Actor, isPull, type Json, type Permissions, type Repo } from "../model/state.js";
import type { World } from "../model/world.js";
import type { Route } from "./route.js";

let keys: { publicKey: KeyObject; privateKey: KeyObject } | undefined;

/** One key pair serves every fake in a process, because making one is slow. */
export function appKeys() {
  keys ??= generateKeyPairSync("rsa", { modulusLength: 2048 });
  return keys;
}

export function authenticate(world: World, authorization?: string): Actor {
  if (!authorization) return { kind: "anonymous", login: "", budget: "anonymous" };
  const token = authorization.replace(/^(bearer|token) /i, "");
  const known = world.tokens.get(token);
  if (known) return known;
  const [header, inputs = "", signature] = token.split(".");
  if (
    !signature ||
    !verify("sha256", Buffer.from(`${header}.${inputs}`), appKeys().publicKey, Buffer.from(signature, "base64url"))
  )
    refuse(401, "Bad credentials");
  const { iss, exp } = JSON.parse(Buffer.from(inputs, "base64url").toString());
  // Clients sign by the real clock, however far a test has moved the fake's.
  const left = exp - Date.now() / 1000;
  if (String(iss) !== String(world.app.id) || !(left > 0 && left <= 660))
    refuse(401, "A JSON web token could not be decoded");
  return { kind: "app", login: world.app.slug, budget: "app" };
}

export function grants(permissions: Permissions, needed: string) {
  const [names = "", level] = needed.split(":");
  return names
    .split("|")
    .some((name) => name === "metadata" || permissions[name] === "write" || permissions[name] === level);
}

/** A write through the issues API needs the permission for what the number really is. */
function narrow(permission: string, repo: Repo, params: Json) {
  if (permission !== "issues|pull_requests:write") return permission;
  const issue = repo.issues.get(Number(params.issue_number)) ?? repo.comments.get(Number(params.comment_id))?.issue;
  return !issue ? permission : isPull(issue) ? "pull_requests:write" : "issues:write";
}

export function authorize(by: Actor, { permission, role, name }: Route, repo: Repo | undefined, params: Json) {
  if ((permission === "jwt") !== (by.kind === "app"))
    refuse(401, by.kind === "app" ? "Bad credentials" : "A JSON web token could not be decoded");
  if (!params.repo || by.kind === "app") return;
  if (!repo || (repo.private && !(by.repos?.has(repo) ?? hasRole(repo, by.login, "read")))) refuse(404, "Not Found");
  const least =
    role ?? (permission.startsWith("administration") ? "admin" : permission.endsWith(":write") ? "write" : "read");
  const open = name.startsWith("GET") && least === "read";
  if (by.permissions) {
    if (by.repos?.has(repo) ? grants(by.permissions, narrow(permission, repo, params)) : open) return;
    refuse(403, "Resource not accessible by integration", {
      "x-accepted-github-permissions": permission.replace(":", "="),
    });
  }
  if (by.kind === "anonymous" && !open) refuse(401, "Requires authentication");
  if (!hasRole(repo, by.login, least)) refuse(403, `Must have ${least} access to the repository`);
}
