import { createPrivateKey } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { parseEnv } from "node:util";
import { getPrivateKey } from "@probot/get-private-key";
import { readText } from "../core/adapters/read-text.js";
import { dig } from "../core/base/documents/conform.js";
import { configError, wholeNumber } from "./options.js";

export const ENV_FILE = ".env";

/** The variables of `.env` in the working directory, overridden by the process's own. */
export async function readEnvironment(): Promise<NodeJS.ProcessEnv> {
  const file = (await readText(ENV_FILE))?.replaceAll("\r\n", "\n") ?? "";
  if (process.env.WEBHOOK_SECRET === undefined) checkSecretIsWhole(file);
  const env: NodeJS.ProcessEnv = { ...parseEnv(file), ...process.env };
  // Probot treats port 0 as 3000.
  const port = wholeNumber(env, "PORT", 3000, [0, 65_535]) || (await freePort(env.HOST));
  return { ...env, HOST: env.HOST || "localhost", PORT: `${port}` };
}

/** An unquoted `#` starts a comment, and what is left of the secret may be short enough to guess. */
function checkSecretIsWhole(file: string): void {
  const value = [...file.matchAll(/^[ \t]*(?:export )?WEBHOOK_SECRET[ \t]*=[ \t]*(.*)/gm)].at(-1)?.[1] ?? "";
  if (/^[^"'`\s#]+#/.test(value))
    throw configError(
      `WEBHOOK_SECRET in ${ENV_FILE} would be cut off at its #`,
      "put the whole secret in single quotes",
    );
}

export function isRegistered({ APP_ID, PRIVATE_KEY, PRIVATE_KEY_PATH, NODE_ENV }: NodeJS.ProcessEnv): boolean {
  return Boolean(APP_ID || PRIVATE_KEY || PRIVATE_KEY_PATH) || NODE_ENV === "production";
}

/** Fails early: Probot would serve its setup page if a credential is missing, and fail every event on a bad key. */
export function checkCredentials(env: NodeJS.ProcessEnv): string {
  const appId = env.APP_ID?.trim() ?? "";
  if (!/^[1-9]\d*$/.test(appId))
    throw configError("APP_ID is not set to a number", "copy the App ID from the App's settings on GitHub");
  try {
    createPrivateKey(getPrivateKey({ env }) ?? "");
  } catch {
    throw configError(
      "neither PRIVATE_KEY nor PRIVATE_KEY_PATH gives a private key",
      "generate a private key in the App's settings on GitHub, and set PRIVATE_KEY_PATH to the .pem file",
    );
  }
  return appId;
}

async function freePort(host: string | undefined): Promise<unknown> {
  const server = createServer();
  await once(server.listen(0, host || "localhost"), "listening");
  const port = dig(server.address(), "port");
  await once(server.close(), "close");
  return port;
}
