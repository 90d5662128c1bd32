import { administrationOf } from "../core/adapters/github/administration.js";
import type { Api } from "../core/adapters/github/api.js";
import { GitHubError } from "../core/adapters/github/client.js";
import { loginOfToken, repositoryOf } from "../core/adapters/github/repository.js";
import { adoptedSite } from "../core/flows/adoption/adopted-site.js";
import type { Administration } from "../core/flows/ports/administration.js";
import type { Site } from "../core/flows/site.js";
import { Failure } from "../core/report/failure.js";
import { connectApi, requireToken } from "./github.js";

/** A repository whose policy is merged, with its settings. */
export async function openAdministered(named?: string): Promise<{ api: Api; site: Site; admin: Administration }> {
  requireToken();
  const api = await connectApi(named);
  const repo = repositoryOf(api, () => loginOfToken(api));
  const site = await adoptedSite({ repo, publishing: null, now: () => new Date(), enqueue: () => {} }).catch(
    (error: unknown) => {
      if (!(error instanceof GitHubError) || error.status !== 404) throw error;
      throw new Failure(
        "github",
        `this token sees no repository ${repo.name}`,
        "check the name, and the token's access",
      );
    },
  );
  return { api, site, admin: administrationOf(api) };
}
