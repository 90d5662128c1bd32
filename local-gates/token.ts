import { Failure } from "../core/base/failure.js";
import { outputOf } from "./origin.js";

/** The tokens that `gh` gave, by the API each is for. */
const fromGh = new Map<string, string>();

export function githubToken(): string | null {
  return process.env.GITHUB_TOKEN || process.env.GH_TOKEN || null;
}

/** The token to send to this API. It is one of `gh`'s only if this command has called `findToken`. */
export function tokenFor(apiUrl: string): string | null {
  return githubToken() ?? fromGh.get(apiUrl) ?? null;
}

/** Falls back on the login of `gh`. Sweeps and hourly passes must not call this: with a token they post statuses. */
export function findToken(apiUrl: string): string | null {
  if (!URL.canParse(apiUrl))
    throw new Failure("github", `GITHUB_API_URL is "${apiUrl}", which is not a URL`, "correct it, or unset it");
  if (!githubToken()) {
    const host = new URL(apiUrl).host.replace(/^api\.(?=github\.com$|.+\.ghe\.com$)/, "");
    const token = outputOf("gh", "auth", "token", "--hostname", host);
    if (token) fromGh.set(apiUrl, token);
  }
  return tokenFor(apiUrl);
}
