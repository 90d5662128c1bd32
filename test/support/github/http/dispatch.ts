import { fill } from "../contract/fill.js";
import { type Description, describeRoutes, type Operation } from "../contract/openapi.js";
import { faultIn, faultInParameters } from "../contract/validate.js";
import { found, refuse } from "../model/refusal.js";
import type { Actor, Json } from "../model/state.js";
import type { World } from "../model/world.js";
import { ROUTES } from "../routes/index.js";
import { authorize } from "./access.js";
import type { Call } from "./calls.js";
import { Reply, type Route } from "./route.js";

export type Answer = { status: number; headers: Record<string, string>; body?: Json };
export type Incoming = { by: Actor; call: Call; url: URL; accept: string; route: Route; params: Json };

let api: Description<Operation> | undefined;

/** Carries out one request. `violated` is told of each departure from GitHub's description; without it none is looked for. */
export function dispatch(
  world: World,
  { by, call, url, accept, route, params }: Incoming,
  violated?: (what: string) => void,
): Answer {
  api ??= describeRoutes(ROUTES.map(({ name }) => name));
  const { schemas } = api;
  const operation = found(api.entries[route.name]);
  const { query, body = {} } = call;
  const repo = params.repo && world.findRepo(`${params.owner}/${params.repo}`);
  authorize(by, route, repo, params);
  repo?.mirror?.pull();
  const listsPulls = route.name.endsWith("{repo}/pulls");

  const badParameters = violated && faultInParameters(schemas, operation.parameters, { ...query, ...params });
  if (badParameters) violated(`parameters${badParameters}`);
  const badBody = violated && operation.body && faultIn(schemas, operation.body, body);
  if (badBody) {
    violated(`request${badBody}`);
    refuse(422, `Invalid request.${badBody}`);
  }

  const headers: Answer["headers"] = {};
  const page = <T>(items: T[], most = 100) => paginate(url, headers, items, most);
  const linkNext = (changed: Record<string, string>) => {
    headers.link = `<${url.origin}${url.pathname}?${new URLSearchParams({ ...query, ...changed })}>; rel="next"`;
  };
  const handle = () => route.handle({ world, by, repo, params, query, body, accept, page, linkNext });
  const result = call.writes ? handle() : world.lags.behind(listsPulls, handle);
  const reply = result instanceof Reply ? result : new Reply(Number(Object.keys(operation.replies)[0]), result);
  if (reply.body === undefined || Buffer.isBuffer(reply.body)) return { ...reply, headers };
  const schema = operation.replies[reply.status];
  const filled = fill(schemas, schema, reply.body);
  const badReply = violated && faultIn(schemas, schema ?? false, filled);
  if (badReply) violated(`reply${badReply}`);
  return { status: reply.status, headers, body: filled };
}

function paginate<T>(url: URL, headers: Answer["headers"], items: T[], most: number) {
  const size = Math.min(Number(url.searchParams.get("per_page")) || 30, most);
  const page = Number(url.searchParams.get("page")) || 1;
  const last = Math.ceil(items.length / size);
  const links = { ...(page > 1 && { prev: page - 1, first: 1 }), ...(page < last && { next: page + 1, last }) };
  const parts = Object.entries(links).map(([relation, number]) => {
    const target = new URL(url);
    target.searchParams.set("page", `${number}`);
    return `<${target}>; rel="${relation}"`;
  });
  if (parts.length > 0) headers.link = parts.join(", ");
  return items.slice((page - 1) * size, page * size);
}
