import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { execute } from "../graphql/execute.js";
import { type Query, readQuery } from "../graphql/schema.js";
import { attempted, Refusal, refuse } from "../model/refusal.js";
import type { Actor } from "../model/state.js";
import type { World } from "../model/world.js";
import { authenticate } from "./access.js";
import { type Call, Calls } from "./calls.js";
import { type Answer, dispatch } from "./dispatch.js";
import { type Fault, Faults } from "./faults.js";
import type { Cost, RateLimits } from "./rate-limits.js";
import { findRoute } from "./router.js";

const GRAPHQL = "POST /graphql";

function failure({
  status = 500,
  message = status === 404 ? "Not Found" : "Server Error",
  headers = {},
  type,
}: Fault): Answer {
  // Only GraphQL refuses with a 200, and unless a test chose the type, only for rate.
  if (type || status === 200)
    return { status: 200, headers, body: { errors: [{ type: type ?? "RATE_LIMITED", message }] } };
  return { status, headers, body: { message, status: `${status}`, documentation_url: "https://docs.github.com/rest" } };
}

function costOf(method: string, query?: Query): Cost {
  if (query)
    return { resource: "graphql", points: query.points, writes: query.mutations > 0, created: query.mutations };
  // GitHub does not say which writes create content, so every POST and every mutation counts.
  return { resource: "core", points: 1, writes: method !== "GET", created: method === "POST" ? 1 : 0 };
}

export class ApiServer {
  calls = new Calls();
  faults = new Faults();
  violations: string[] = [];
  world: World;
  limits: RateLimits;
  #contract: boolean;
  #http = createServer({ keepAliveTimeout: 600_000 }, (request, response) => {
    const chunks: Buffer[] = [];
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => this.#serve(request, response, Buffer.concat(chunks).toString()));
  });

  constructor(world: World, limits: RateLimits, contract: boolean) {
    this.world = world;
    this.limits = limits;
    this.#contract = contract;
  }

  async listen(port = 0) {
    await once(this.#http.listen(port, "127.0.0.1"), "listening");
    const address = this.#http.address();
    this.world.url = `http://127.0.0.1:${typeof address === "object" && address?.port}`;
  }

  async close() {
    this.faults.clear();
    const closed = new Promise((resolve) => this.#http.close(resolve));
    this.#http.closeAllConnections();
    await closed;
  }

  #answerQuery(by: Actor, call: Call, query: Query, violated: (what: string) => void): Answer {
    if (by.kind === "anonymous" || by.kind === "app") refuse(401, "This endpoint requires you to be authenticated.");
    const { world } = this;
    for (const repo of world.repos.values()) repo.mirror?.pull();
    const rate = { ...this.limits.primary(by, "graphql"), cost: query.points, nodeCount: query.nodes };
    const run = () => execute(query, { world, by, rate }, violated);
    const listsPulls = /\bpullRequests\s*\(/.test(call.body?.query);
    return { status: 200, headers: {}, body: call.writes ? run() : world.lags.behind(listsPulls, run) };
  }

  async #serve(request: IncomingMessage, response: ServerResponse, text: string) {
    const url = new URL(this.world.url + request.url);
    const path = url.pathname.replace(/^\/api\/v3/, "");
    const { method = "GET", headers } = request;
    const query = Object.fromEntries(url.searchParams);
    const call: Call = {
      who: "",
      kind: "anonymous",
      method,
      route: "",
      path,
      query,
      body: undefined,
      writes: method !== "GET",
      status: 0,
      at: 0,
    };
    const violated = (what: string) => void this.violations.push(`${method} ${request.url}: ${what}`);
    let by: Actor | undefined;
    let fault: Fault | undefined;
    let answer: Answer;
    let admitted = false;
    let cost = costOf(method);
    try {
      const isGraphql = method === "POST" && /^(\/api)?\/graphql$/.test(url.pathname);
      const target = findRoute(method, path);
      Object.assign(call, {
        route: isGraphql ? GRAPHQL : (target?.route.name ?? ""),
        path: isGraphql ? "/graphql" : decodeURIComponent(path),
        body: text ? JSON.parse(text) : undefined,
      });
      const graphql = isGraphql ? readQuery(call.body) : undefined;
      cost = costOf(method, graphql);
      call.writes = cost.writes;
      const actor = authenticate(this.world, headers.authorization);
      by = actor;
      Object.assign(call, { who: by.login, kind: by.kind });
      response.once("close", this.limits.enter(by));
      if (!target && !graphql) violated("no such route");
      if (path !== "/rate_limit") this.limits.admit(by, cost);
      admitted = path !== "/rate_limit";
      await this.faults.wait(call, false);
      fault = this.faults.next(call);
      const carryOut = () => {
        if (graphql) return this.#answerQuery(actor, call, graphql, violated);
        const incoming = {
          by: actor,
          call,
          url,
          accept: headers.accept ?? "",
          ...(target ?? refuse(404, "Not Found")),
        };
        if (path === "/rate_limit")
          incoming.by = {
            ...actor,
            rates: { core: this.limits.primary(actor), graphql: this.limits.primary(actor, "graphql") },
          };
        return dispatch(this.world, incoming, this.#contract ? violated : undefined);
      };
      fault?.postpone?.(() => void attempted(carryOut));
      answer = fault && !fault.after ? failure(fault) : carryOut();
    } catch (error) {
      if (!(error instanceof Refusal))
        violated(`the fake could not answer: ${error instanceof Error ? error.stack : error}`);
      answer = failure(error instanceof Refusal ? error : {});
    }
    await this.faults.wait(call, true);
    const { status, headers: own, payload } = encode(request, fault ? failure(fault) : answer);
    const charged = admitted && status !== 304;
    if (by && charged) this.limits.spend(by, cost);
    this.calls.add(
      Object.assign(call, { status: fault?.reset ? 0 : status, at: performance.now() }),
      charged ? cost.points : 0,
    );
    if (fault?.reset) return void request.socket.resetAndDestroy();
    const date = new Date(this.world.clock.now()).toUTCString();
    if (response.req.url?.startsWith("/api/")) response.setHeader("x-github-enterprise-version", "3.18.0");
    response.writeHead(status, { date, ...(by && this.limits.headers(by, cost.resource)), ...own }).end(payload);
  }
}

function encode(request: IncomingMessage, { status, headers, body }: Answer) {
  if (body === undefined) return { status, headers };
  const raw = Buffer.isBuffer(body);
  const payload = raw ? body : Buffer.from(JSON.stringify(body));
  const type = {
    "content-type": `application/${raw ? "vnd.github.raw+json" : "json"}; charset=utf-8`,
    "content-length": payload.length,
  };
  if (request.method !== "GET" || status !== 200) return { status, headers: { ...headers, ...type }, payload };
  // As on GitHub, one token's tag is of no use to another.
  const tag = `"${createHash("sha1")
    .update(request.headers.authorization ?? "")
    .update(payload)
    .digest("hex")}"`;
  const etag = `W/${tag}`;
  if (request.headers["if-none-match"]?.includes(tag)) return { status: 304, headers: { etag } };
  return { status, headers: { ...headers, ...type, etag }, payload };
}
