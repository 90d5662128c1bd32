import { randomBytes } from "node:crypto";
import { appendFile, chmod } from "node:fs/promises";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { dig } from "../../core/base/documents/conform.js";
import { messageOf } from "../../core/base/failure.js";
import { checkCredentials, ENV_FILE } from "../environment.js";
import { PlainOctokit } from "../installations.js";
import { logForProbot } from "../log.js";
import { configError, readOptions } from "../options.js";

export interface SavedApp {
  /** The App's page on GitHub. Null for an App that was registered elsewhere. */
  page: string | null;
  /** False when GitHub generated no webhook secret, so the operator must copy ours into the App's settings. */
  isSecretShared: boolean;
}

/** Exchanges the code in GitHub's redirect for the new App's credentials, and saves them. */
export async function redeemCode(code: string, env: NodeJS.ProcessEnv): Promise<SavedApp> {
  // The code works only once, so find out first whether the answer can be saved.
  await saveVariables({});
  const baseUrl = env.GHE_HOST ? `${env.GHE_PROTOCOL || "https"}://${env.GHE_HOST}/api/v3` : "https://api.github.com";
  const octokit = new PlainOctokit({ baseUrl, log: logForProbot("silent") });
  const { data } = await octokit.rest.apps.createFromManifest({ code }).catch((error: unknown) => {
    if (dig(error, "status") !== 404)
      throw configError("GitHub did not send the App's credentials", "reload this page");
    throw configError(
      "the registration code has expired or was used already; it works once, within an hour",
      "if the App is listed in your developer settings on GitHub, give it a new private key and webhook secret there and enter them below; otherwise register again",
    );
  });
  await saveVariables({
    APP_ID: `${data.id}`,
    PRIVATE_KEY: data.pem,
    WEBHOOK_SECRET: data.webhook_secret ?? randomBytes(20).toString("hex"),
    GITHUB_CLIENT_ID: data.client_id,
    GITHUB_CLIENT_SECRET: data.client_secret,
  });
  return { page: data.html_url, isSecretShared: data.webhook_secret !== null };
}

/** Saves the credentials of an App that exists, once they pass the checks that the next start will make. */
export async function importApp(field: (name: string) => string): Promise<SavedApp> {
  const values = {
    APP_ID: field("appId").trim(),
    PRIVATE_KEY: field("pem").replaceAll("\r\n", "\n").trim(),
    WEBHOOK_SECRET: field("webhook_secret"),
  };
  if (!values.PRIVATE_KEY) throw configError("the private key is missing", "paste the whole .pem file");
  checkCredentials(values);
  readOptions(values);
  await saveVariables(values);
  return { page: null, isSecretShared: true };
}

/** Adds variables to the `.env` file of the working directory, which only its owner may then read. */
async function saveVariables(values: Record<string, string>): Promise<void> {
  const lines = Object.entries(values).map(([name, value]) => `${lineFor(name, value)}\n`);
  try {
    await appendFile(ENV_FILE, "");
    await chmod(ENV_FILE, 0o600);
    if (lines.length > 0) await appendFile(ENV_FILE, `\n${lines.join("")}`);
  } catch (error) {
    throw configError(
      `${resolve(ENV_FILE)} cannot be written: ${messageOf(error)}`,
      "start Teamgate in a folder that you can write to",
    );
  }
}

/** The format has no way to escape a quote, so each kind is tried until one reads back as the same value. */
function lineFor(name: string, value: string): string {
  const forms = [`"${value.replaceAll("\n", "\\n")}"`, `'${value}'`, `\`${value}\``];
  const line = forms
    .map((form) => `${name}=${form}`)
    .find((one) => new Map(Object.entries(parseEnv(one))).get(name) === value);
  if (!line) throw configError(`${name} has quotes that a .env file cannot hold`, "choose a value without quotes");
  return line;
}
