import type { Api } from "../core/adapters/github/api.js";
import { GitHubError } from "../core/adapters/github/client.js";
import { Failure } from "../core/base/failure.js";
import type { RepoContext } from "../core/context/repo-context.js";
import { administrationOf } from "../core/local/protect/administration.js";
import type { Administration } from "../core/local/protect/ports.js";
import { connectApi, repositoryOn, requireToken } from "./github.js";
import { hostedContext } from "./hosted-context.js";

/** Connects to a repository that has a valid policy, with access to its GitHub settings. */
export async function openAdministered(
  named?: string,
): Promise<{ api: Api; context: RepoContext; admin: Administration }> {
  requireToken();
  const api = await connectApi(named);
  const repo = repositoryOn(api);
  const context = await hostedContext(repo).catch(explainUnseen(repo.name));
  return { api, context, admin: administrationOf(api) };
}

export function explainUnseen(repository: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof GitHubError) || error.status !== 404) throw error;
    throw new Failure(
      "github",
      `the repository ${repository} does not exist, or this token cannot see it`,
      "correct the name with --repo, or use a token that has access to it",
    );
  };
}
