import type { IncomingMessage, ServerResponse } from "node:http";
import type { Service } from "./service.js";
import { viewRoutes } from "./views/routes.js";

/** Returns true if it responded, and false to pass the request to the next handler. */
export type Handler = (request: IncomingMessage, response: ServerResponse) => boolean | Promise<boolean>;

/** Every route besides the webhook's, in the order they are tried. */
export function handlersOf(service: Service): Handler[] {
  const { registry } = service.metrics;
  return [
    page("/healthz", async () => {
      const problem = service.problem();
      return {
        status: problem ? 503 : 200,
        type: "application/json",
        body: JSON.stringify({ status: problem ?? "ok" }),
      };
    }),
    page("/metrics", async () => ({ status: 200, type: registry.contentType, body: await registry.metrics() })),
    viewRoutes(service.viewer, service.log),
  ];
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

function page(path: string, render: () => Promise<{ status: number; type: string; body: string }>): Handler {
  return async ({ method, url }, response) => {
    if (url?.split("?")[0] !== path || (method !== "GET" && method !== "HEAD")) return false;
    const { status, type, body } = await render();
    response.writeHead(status, { "content-type": type, "cache-control": "no-store" }).end(body);
    return true;
  };
}
