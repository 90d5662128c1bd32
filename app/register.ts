import { appendFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { run } from "probot";
import { logForProbot } from "./log.js";

/** Serves Probot's page that registers a new App from app.yml, and saves its credentials in `.env`. */
export async function register(env: NodeJS.ProcessEnv): Promise<void> {
  const file = resolve(".env");
  // Probot looks for app.yml in the working directory. This runs as dist/app/main.js.
  process.chdir(fileURLToPath(new URL("../..", import.meta.url)));
  // These it reads from the process. Left alone, it would also download smee's client and route webhooks through smee.io.
  Object.assign(process.env, { NO_SMEE_SETUP: "true" }, env);
  await run(() => {}, {
    env: { ...env, REDIS_URL: undefined },
    log: logForProbot("info"),
    updateEnv: (values) => {
      const lines = Object.entries(values).map(([name, value]) => `${name}=${`${value}`.replaceAll("\n", "\\n")}\n`);
      appendFileSync(file, `\n${lines.join("")}`, { mode: 0o600 });
      return values;
    },
  });
}
