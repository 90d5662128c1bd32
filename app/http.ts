import type { IncomingMessage, ServerResponse } from "node:http";

/** Returns true if it responded, and false to pass the request to the next handler. */
export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<boolean>;

export type Reply = { status: number; headers: Record<string, string>; body?: string };

/** Answers GET and HEAD for the paths that match. `replyTo` gets the pattern's groups. */
export function onGet(path: RegExp, replyTo: (groups: (string | undefined)[]) => Promise<Reply>): Handler {
  return async ({ method, url = "" }, response) => {
    const match = path.exec(url.split("?")[0] ?? "");
    if (!match || (method !== "GET" && method !== "HEAD")) return false;
    const { status, headers, body } = await replyTo(match.slice(1));
    response.writeHead(status, headers).end(body);
    return true;
  };
}

/** A page or a badge, for a browser. */
export function viewReply(status: number, body: string, type: string = "text/html"): Reply {
  const headers = {
    "content-type": `${type}; charset=utf-8`,
    // GitHub's image proxy would otherwise keep showing an old badge.
    "cache-control": "no-cache",
    "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'",
    "x-content-type-options": "nosniff",
  };
  return { status, headers, body };
}

/** GitHub sends no larger payload. */
const MAX_BODY_BYTES = 25 * 1024 * 1024;

/** Probot buffers a body of any size before checking its signature, unless `request.body` is already set. */
export const boundedBody: Handler = async (request, response) => {
  if (request.method !== "POST") return false;
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) {
      response.writeHead(413, { connection: "close" }).end();
      return true;
    }
    chunks.push(chunk);
  }
  Object.assign(request, { body: Buffer.concat(chunks).toString() });
  return false;
};
