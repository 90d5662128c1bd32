import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { Refusal, refuse } from "../model/refusal.js";
import type { Actor } from "../model/state.js";
import type { World } from "../model/world.js";
import { authenticate } from "./access.js";
import { type Call, Calls } from "./calls.js";
import { type Answer, dispatch } from "./dispatch.js";
import { type Fault, Faults } from "./faults.js";
import type { RateLimits } from "./rate-limits.js";
import { findRoute } from "./router.js";

const failure = ({ status = 500, message = "Server Error", headers = {} }: Fault): Answer => ({
  status,
  headers,
  body: { message, status: `${status}`, documentation_url: "https://docs.github.com/rest" },
});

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
      status: 0,
      at: 0,
    };
    const violated = (what: string) => void this.violations.push(`${method} ${request.url}: ${what}`);
    let by: Actor | undefined;
    let fault: Fault | undefined;
    let answer: Answer;
    let admitted = false;
    try {
      const target = findRoute(method, path);
      Object.assign(call, {
        route: target?.route.name ?? "",
        path: decodeURIComponent(path),
        body: text ? JSON.parse(text) : undefined,
      });
      by = authenticate(this.world, headers.authorization);
      Object.assign(call, { who: by.login, kind: by.kind });
      response.once("close", this.limits.enter(by));
      if (!target) violated("no such route");
      if (path !== "/rate_limit") this.limits.admit(by, method);
      admitted = path !== "/rate_limit";
      await this.faults.wait(call, false);
      fault = this.faults.next(call);
      const incoming = { by, call, url, accept: headers.accept ?? "", ...(target ?? refuse(404, "Not Found")) };
      if (path === "/rate_limit") incoming.by = { ...by, rate: this.limits.primary(by) };
      answer =
        fault && !fault.after ? failure(fault) : dispatch(this.world, incoming, this.#contract ? violated : undefined);
    } catch (error) {
      if (!(error instanceof Refusal))
        violated(`the fake could not answer: ${error instanceof Error ? error.stack : error}`);
      answer = failure(error instanceof Refusal ? error : {});
    }
    await this.faults.wait(call, true);
    const { status, headers: own, payload } = encode(request, fault ? failure(fault) : answer);
    const charged = admitted && status !== 304;
    if (by && charged) this.limits.spend(by);
    this.calls.add(Object.assign(call, { status: fault?.reset ? 0 : status, at: performance.now() }), charged);
    if (fault?.reset) return void request.socket.resetAndDestroy();
    const date = new Date(this.world.clock.now()).toUTCString();
    response.writeHead(status, { date, ...(by && this.limits.headers(by)), ...own }).end(payload);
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
  const tag = `"${createHash("sha1").update(payload).digest("hex")}"`;
  const etag = `W/${tag}`;
  if (request.headers["if-none-match"]?.includes(tag)) return { status: 304, headers: { etag } };
  return { status, headers: { ...headers, ...type, etag }, payload };
}
