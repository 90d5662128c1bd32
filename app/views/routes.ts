import type { ServerResponse } from "node:http";
import { unescape as unescapePath } from "node:querystring";
import { makeBadge } from "badge-maker";
import { type Badge, NOT_FOUND, UNAVAILABLE } from "../../core/queries/page/badges.js";
import type { Views } from "../../core/queries/views.js";
import type { Handler } from "../handlers.js";
import { causeOf, type Log } from "../log.js";
import type { Viewer } from "./viewer.js";

const BADGE = /^\/badge\/([\w-]+\/[\w.-]+)\/(?:branch\/(.{1,1000})|pull\/(\d{1,9}))\.(svg|json)$/;
const PAGE = /^\/status\/([\w-]+\/[\w.-]+)\/?$/;

/** Badges and the status page. They need no login, so they show only what a repository lets everyone see. */
export function viewRoutes(viewer: Viewer, log: Log): Handler {
  async function readView<T>(
    repository: string,
    read: (views: Views) => Promise<T | null>,
  ): Promise<[status: number, T | null]> {
    try {
      const views = await viewer.open(repository);
      const view = views && (await read(views));
      return [view ? 200 : 404, view];
    } catch (error) {
      log.debug({ repository, cause: causeOf(error) }, "view unavailable");
      return [503, null];
    }
  }

  return async ({ method, url = "" }, response) => {
    if (method !== "GET" && method !== "HEAD") return false;
    const [path = ""] = url.split("?");
    const [, page] = PAGE.exec(path) ?? [];
    const [, repository, branch, pull, format] = BADGE.exec(path) ?? [];
    if (page) {
      const [status, body] = await readView(page, (views) => views.page());
      const problem = status === 404 ? "Not found.\n" : "GitHub cannot be asked just now. Try again in a minute.\n";
      answer(response, status, body ? "text/html" : "text/plain", body ?? problem);
    } else if (repository) {
      const [status, view] = await readView(repository, (views) =>
        branch ? views.branch(unescapePath(branch)) : views.pull(Number(pull)),
      );
      const badge: Badge = view ?? (status === 404 ? NOT_FOUND : UNAVAILABLE);
      if (format === "svg") answer(response, status, "image/svg+xml", makeBadge(badge));
      else answer(response, status, "application/json", JSON.stringify({ schemaVersion: 1, ...badge }));
    }
    return Boolean(page ?? repository);
  };
}

export function answer(response: ServerResponse, status: number, type: string, body: string): void {
  response
    .writeHead(status, {
      "content-type": `${type}; charset=utf-8`,
      // GitHub's image proxy would otherwise keep showing an old badge.
      "cache-control": "no-cache",
      "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
      "x-content-type-options": "nosniff",
    })
    .end(body);
}
