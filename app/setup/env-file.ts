import { appendFile, chmod } from "node:fs/promises";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { messageOf } from "../../core/base/failure.js";
import { configError } from "../options.js";

export const ENV_FILE = ".env";

/** Adds variables to the `.env` file of the working directory, which only its owner may then read. */
export async function saveVariables(values: Record<string, string>): Promise<void> {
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

/** An unquoted `#` starts a comment, and what is left of the secret may be short enough to guess. */
export function checkSecretIsWhole(file: string): void {
  const value = [...file.matchAll(/^[ \t]*(?:export )?WEBHOOK_SECRET[ \t]*=[ \t]*(.*)/gm)].at(-1)?.[1] ?? "";
  if (/^[^"'`\s#]+#/.test(value))
    throw configError(
      `WEBHOOK_SECRET in ${ENV_FILE} would be cut off at its #`,
      "put the whole secret in single quotes",
    );
}
