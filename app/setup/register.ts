import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { IncomingMessage } from "node:http";
import { Probot, Server } from "probot";
import { parse } from "yaml";
import { dig } from "../../core/base/documents/conform.js";
import { attempt, Failure } from "../../core/base/failure.js";
import { boundedBody, type Handler, type Reply, viewReply } from "../http.js";
import { type Log, logForProbot, newLog } from "../log.js";
import { configError } from "../options.js";
import { importApp, redeemCode, type SavedApp } from "./credentials.js";
import { type Answers, canGitHubReach, planRegistration, webhookPathOf } from "./manifest.js";
import { confirmPage, importPage, questionsPage, restartPage } from "./pages.js";

/**
 * Serves the pages that register a new App from app.yml, and save its credentials in `.env`.
 * Probot's own pages give GitHub `localhost` as the webhook's address, which it refuses.
 */
export async function register(env: NodeJS.ProcessEnv): Promise<void> {
  // This runs as dist/app/main.js.
  const shipped: object = parse(await readFile(new URL("../../app.yml", import.meta.url), "utf8"));
  const log = newLog("info");
  const server = new Server({
    host: env.HOST,
    port: Number(env.PORT),
    log: logForProbot("warn"),
    // The server cannot be built without credentials. These sign nothing, and no webhook can match the secret.
    Probot: Probot.defaults({ appId: 1, privateKey: "none", secret: randomUUID() }),
    // No path equals this one, so every body goes through `boundedBody`.
    webhookPath: "/?",
  });
  server.addHandler(boundedBody);
  server.addHandler(setupRoutes(shipped, env, log));
  await server.start();
  log.info(`Listening on http://${env.HOST}:${server.port} (open it in a browser to register the App)`);
}

/** `shipped` is the content of app.yml. */
function setupRoutes(shipped: object, env: NodeJS.ProcessEnv, log: Log): Handler {
  const redirect = (location: string): Reply => ({ status: 302, headers: { location } });
  // A CSRF token: proves that a request came from these pages, not from another site open in the browser.
  const state = randomUUID();
  let saved: SavedApp | undefined;

  async function save(isOurs: boolean, obtain: () => Promise<SavedApp>, done: Reply): Promise<Reply> {
    const result = isOurs
      ? await attempt(obtain)
      : configError(
          "this registration was not started here, or Teamgate has restarted since it began",
          "if GitHub has created the App, enter its credentials below; otherwise register again",
        );
    if (result instanceof Failure) return viewReply(400, importPage(state, result));
    saved = result;
    log.info("The App's credentials are saved in .env. Restart Teamgate to run it");
    return done;
  }

  async function reply(request: IncomingMessage, path: string, query: URLSearchParams): Promise<Reply | null> {
    const [origin, hasState] = [originOf(request), query.get("state") === state];
    // After the restart only `/` exists, so that is where the browser should be.
    if (saved) return path === "/" ? viewReply(200, restartPage(saved)) : redirect("/");
    switch (`${request.method} ${path}`) {
      case "GET /":
      case "GET /probot/success":
        return redirect("/probot");
      case "GET /probot": {
        const address = env.WEBHOOK_PROXY_URL || (canGitHubReach(origin, env) ? origin : "");
        const account = env.GH_ORG ?? "";
        return viewReply(200, questionsPage({ account, isOrganization: account !== "", name: "", address }));
      }
      case "GET /probot/register": {
        const answers = answersIn(query);
        const plan = await attempt(async () => planRegistration(shipped, answers, origin, env));
        if (plan instanceof Failure) return viewReply(400, questionsPage(answers, plan));
        return viewReply(200, confirmPage(plan, state, webhookPathOf(env)));
      }
      case "GET /probot/setup":
        return save(hasState, () => redeemCode(query.get("code") ?? "", env), redirect("/"));
      case "GET /probot/import":
        return viewReply(200, importPage(state));
      case "POST /probot/import": {
        // JSON needs no token, because a browser does not send it across sites without a CORS preflight.
        const isJson = /^application\/json\b/i.test(request.headers["content-type"] ?? "");
        const done = isJson ? viewReply(200, "") : redirect("/");
        return save(hasState || isJson, () => importApp(fieldsOf(`${request.body}`, isJson)), done);
      }
      default:
        return null;
    }
  }

  return async (request, response) => {
    const [path = "", query] = request.url?.split("?") ?? [];
    const found = await reply(request, path, new URLSearchParams(query));
    if (found) response.writeHead(found.status, found.headers).end(found.body);
    return found !== null;
  };
}

function answersIn(query: URLSearchParams): Answers {
  const typed = (name: string): string => query.get(name)?.trim() ?? "";
  return {
    account: typed("account").replace(/^@/, ""),
    isOrganization: query.has("organization"),
    name: typed("name"),
    address: typed("address"),
  };
}

function fieldsOf(body: string, isJson: boolean): (name: string) => string {
  try {
    const fields: unknown = isJson ? JSON.parse(body) : Object.fromEntries(new URLSearchParams(body));
    return (name) => `${dig(fields, name) ?? ""}`;
  } catch {
    throw configError("the request is not valid JSON");
  }
}

/** The address that the browser used, which a proxy passes on in headers of its own. */
function originOf({ headers }: IncomingMessage): string {
  const forwarded = (name: string): string | undefined => headers[`x-forwarded-${name}`]?.toString().split(",")[0];
  return `${forwarded("proto") ?? "http"}://${forwarded("host") ?? headers.host}`;
}
