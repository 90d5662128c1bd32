import type { Api } from "./api.js";
import { hasStatus } from "./client.js";

/** Lists matching refs, because `getRef` returns 404 for a missing one, which proves nothing and costs quota. */
export function refAt(api: Api, ref: string): Promise<string | null> {
  return api.fresh(
    "ref",
    api.rest.git.listMatchingRefs,
    { ref: ref.slice("refs/".length) },
    (refs) => refs.find((found) => found.ref === ref)?.object.sha ?? null,
  );
}

/** Returns `otherwise` if the branch does not exist. A 404 for a branch that GitHub lists is asked again. */
export function orNoBranch<T, U>(api: Api, branch: string, otherwise: U, ask: () => Promise<T>): Promise<T | U> {
  return ask().catch(async (error: unknown) => {
    if (!hasStatus(error, [404])) throw error;
    return (await refAt(api, `refs/heads/${branch}`)) ? ask() : otherwise;
  });
}
