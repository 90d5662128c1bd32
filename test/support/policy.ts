import { loadPolicy, usablePolicy } from "../../core/policy/load-policy.js";

/** Loads a policy from files in memory. Another repository's are named `owner/name:path`. */
export function loadFiles(files) {
  return loadPolicy({
    read: async (path) => files[path] ?? null,
    readElsewhere: async (repository, path) => files[`${repository}:${path}`] ?? null,
  });
}

export async function policyFrom(team, settings) {
  return usablePolicy(await loadFiles({ ".agents/team.yaml": team, ".github/teamgate.yml": settings }));
}
