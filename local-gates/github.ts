import { Octokit } from "@octokit/rest";
import { Api, newCache } from "../core/adapters/github/api.js";
import { withRetries } from "../core/adapters/github/client.js";
import { filesOf } from "../core/adapters/github/files.js";
import { loginOfToken, repositoryOf } from "../core/adapters/github/repository.js";
import { Failure } from "../core/base/failure.js";
import { counted } from "../core/base/strings.js";
import { tryGit } from "../core/local/system/git/git.js";
import type { Repository } from "../core/ports/repository.js";
import { reportProgress } from "./cli/progress.js";

const NAME = /^[\w-]+\/(?!\.+$)[\w.-]+$/;

export function githubToken(): string | null {
  return process.env.GITHUB_TOKEN || process.env.GH_TOKEN || null;
}

/** The repository that --repo names, else the one `origin` points at. A public one can be read without a token. */
export async function connect(named?: string): Promise<Repository> {
  return repositoryOn(await connectApi(named));
}

export function repositoryOn(api: Api): Repository {
  return repositoryOf(api, () => loginOfToken(api));
}

export async function connectApi(named?: string): Promise<Api> {
  const name = named ?? (await originName()) ?? process.env.GITHUB_REPOSITORY;
  if (!name) throw new Failure("invocation", "no GitHub repository is known here", "pass --repo owner/name");
  if (!NAME.test(name))
    throw new Failure("invocation", `"${name}" is not a repository's name`, "pass --repo owner/name");
  const quiet = (): void => {};
  const client = new Octokit({
    auth: githubToken() ?? undefined,
    baseUrl: process.env.GITHUB_API_URL?.replace(/\/$/, "") || undefined,
    log: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  let calls = 0;
  const onAnswer = (): void => reportProgress(`${counted(++calls, "call")} to GitHub`);
  return new Api(withRetries(client, { longestWaitMs: 65_000, onAnswer }), name, newCache());
}

export function requireToken(): void {
  if (!githubToken()) throw new Failure("token", "this needs a GitHub token", "set GITHUB_TOKEN or GH_TOKEN");
}

export async function readElsewhere(repository: string, path: string): Promise<string | null> {
  return filesOf(await connectApi(repository)).readElsewhere(repository, path);
}

/** From a URL such as https://host/owner/name.git or git@host:owner/name. A local path names no repository. */
async function originName(): Promise<string | undefined> {
  const { stdout } = await tryGit(process.cwd(), ["config", "--get", "remote.origin.url"]);
  return /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]+:(?!\/))([^/]+\/[^/]+?)(?:\.git)?\/?$/.exec(stdout.trim())?.[1];
}
