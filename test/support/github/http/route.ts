import type { Actor, Json, Repo, Role } from "../model/state.js";
import type { World } from "../model/world.js";

export type Request = {
  world: World;
  by: Actor;
  /** The repository in the path. Routes outside /repos do not read it. */
  repo: Repo;
  params: Json;
  query: Json;
  body: Json;
  accept: string;
  /** The asked-for page of a list. Sets the Link header. */
  page<T>(items: T[], most?: number): T[];
  /** For a list that is paged by cursor: links to this request with these parameters changed. */
  linkNext(parameters: Record<string, string>): void;
};

export type Route = {
  /** As GitHub's documentation writes it: "GET /repos/{owner}/{repo}". */
  name: string;
  /** "contents:read", "issues|pull_requests:write" for either, "jwt" for the App itself, or "none". */
  permission: string;
  /** The least role a person needs, where it is not the permission's usual one. */
  role?: Role;
  /** Gives the body of the operation's usual success, or a Reply. A Buffer is sent as it is. */
  handle(request: Request): Json;
};

export class Reply {
  status: number;
  body: Json;

  constructor(status: number, body?: Json) {
    this.status = status;
    this.body = body;
  }
}

/** `~` stands for /repos/{owner}/{repo}. */
export function route(name: string, permission: string, handle: Route["handle"], role?: Role): Route {
  return { name: name.replace("~", "/repos/{owner}/{repo}"), permission, handle, role };
}
