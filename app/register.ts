import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { Probot, Server } from "probot";
import { parse } from "yaml";
import { boundedBody } from "./handlers.js";
import { logForProbot, newLog } from "./log.js";
import { setupRoutes } from "./setup/routes.js";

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
