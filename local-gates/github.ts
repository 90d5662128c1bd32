import { Octokit } from "@octokit/rest";
import { Api, newCache } from "../core/adapters/github/api.js";
import { GitHubError, withRetries } from "../core/adapters/github/client.js";
import { filesOf } from "../core/adapters/github/files.js";
import { loginOfToken, repositoryOf } from "../core/adapters/github/repository.js";
import { Failure, messageOf } from "../core/base/failure.js";
import { counted } from "../core/base/strings.js";
import type { Repository } from "../core/ports/repository.js";
import { reportProgress } from "./cli/progress.js";
import { readOrigin } from "./origin.js";
import { findToken, githubToken, tokenFor } from "./token.js";

const NAME = /^[\w-]+\/(?!\.+$)[\w.-]+$/;

/** The repository that --repo names, else the one `origin` points at. A public one can be read without a token. */
export async function connect(named?: string): Promise<Repository> {
  return repositoryOn(await connectApi(named));
}

export function repositoryOn(api: Api): Repository {
  return repositoryOf(api, () => loginOfToken(api));
}

/** For a command that cannot work without a token. */
export async function connectWithToken(named?: string): Promise<Api> {
  if (githubToken() || findToken(readOrigin().apiUrl)) return connectApi(named);
  throw new Failure("token", "this needs a GitHub token", "set GITHUB_TOKEN or GH_TOKEN, or run gh auth login");
}

export function explainUnseen(repository: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof GitHubError) || error.status !== 404) throw error;
    const message = `the repository ${repository} does not exist, or this token cannot see it`;
    throw new Failure("github", message, "correct the name with --repo, or use a token that has access to it");
  };
}

/** With a `deadline`, every call ends by then, and no rate limit is waited out. */
export async function connectApi(named?: string, deadline?: AbortSignal): Promise<Api> {
  const origin = readOrigin();
  const name = named ?? origin.name ?? process.env.GITHUB_REPOSITORY;
  if (!name)
    throw new Failure(
      "invocation",
      "no remote named origin says which GitHub repository this is",
      "pass --repo owner/name",
    );
  if (!NAME.test(name))
    throw new Failure("invocation", `"${name}" is not a repository's name`, "pass --repo owner/name");
  if (githubToken() && !process.env.GITHUB_API_URL && origin.apiUrl.endsWith("/api/v3"))
    await requireEnterpriseServer(origin.apiUrl, name, deadline);
  const quiet = (): void => {};
  const client = new Octokit({
    auth: tokenFor(origin.apiUrl) ?? undefined,
    baseUrl: origin.apiUrl,
    request: deadline && { fetch: (url: string, init: RequestInit) => fetch(url, { ...init, signal: deadline }) },
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  let calls = 0;
  const onAnswer = (): void => reportProgress(`${counted(++calls, "call")} to GitHub`);
  return new Api(withRetries(client, { longestWaitMs: deadline ? 0 : 65_000, onAnswer }), name, newCache());
}

/** `origin` may be a mirror on some other server, which must not get the token. Enterprise Server names itself in every answer. */
async function requireEnterpriseServer(apiUrl: string, name: string, deadline?: AbortSignal): Promise<void> {
  const { host } = new URL(apiUrl);
  const repair = "set GITHUB_API_URL to the address of your GitHub's API";
  const signal = deadline ?? AbortSignal.timeout(30_000);
  const answer = await fetch(`${apiUrl}/repos/${name}`, { redirect: "manual", signal }).catch((error: unknown) => {
    throw new Failure("github", `${host}, the host of origin, cannot be reached: ${messageOf(error)}`, repair);
  });
  await answer.body?.cancel();
  if (!answer.headers.has("x-github-enterprise-version"))
    throw new Failure(
      "github",
      `${host}, the host of origin, is not a GitHub server, so Teamgate did not send it the token`,
      repair,
    );
}

export async function readElsewhere(repository: string, path: string): Promise<string | null> {
  return filesOf(await connectApi(repository)).readElsewhere(repository, path);
}
