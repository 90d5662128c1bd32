import { dig } from "../core/base/documents/conform.js";
import type { Job } from "../core/context/job.js";
import type { Repository } from "../core/ports/repository.js";
import { isGateName } from "../core/verdict/verdict.js";
import type { Store } from "./store.js";

// A write that timed out can still take effect later, on top of a newer result. GitHub then sends its webhook.

const keyOf = (repository: string, commit: string): string => `blocked ${repository} ${commit}`;

/** Wraps `repo` so that it notes the gates whose last result on a commit was not a pass. */
export function noteBlocks(repo: Repository, store: Store): Repository {
  const note = (commit: string, gate: string, state: string | null): Promise<void> =>
    state === "success"
      ? store.erase(keyOf(repo.name, commit), gate)
      : store.write(keyOf(repo.name, commit), gate, "1");
  const { results } = repo;
  // The note is a safeguard, so a result is posted even when the store cannot be reached.
  const ignore = (): void => {};
  return {
    ...repo,
    results: {
      ...results,
      postStatus: async (commit, status) => {
        await note(commit, status.name, status.state).catch(ignore);
        await results.postStatus(commit, status);
      },
      createCheckRun: async (commit, output) => {
        await note(commit, output.name, output.conclusion).catch(ignore);
        await results.createCheckRun(commit, output);
      },
    },
  };
}

/** A job that judges the commit again, if the event reports a pass where the App last posted something else. */
export async function jobsForLatePass(store: Store, repository: string, payload: unknown): Promise<Job[]> {
  const field = (ofStatus: string, ofCheckRun: string): string =>
    String(dig(payload, ofStatus) ?? dig(payload, "check_run", ofCheckRun) ?? "");
  const [sha, gate] = [field("sha", "head_sha"), field("context", "name")];
  if (!isGateName(gate) || field("state", "conclusion") !== "success") return [];
  return gate in (await store.read(keyOf(repository, sha))) ? [{ kind: "head", sha }] : [];
}
