import { dig } from "../../base/documents/conform.js";
import type { Pushes } from "../../ports/pushes.js";
import { accountOf } from "./account.js";
import { type Api, PAGE } from "./api.js";
import { orElse } from "./client.js";
import { orNoBranch } from "./refs.js";

/** Commit comments can be switched off. GitHub does not document which of these it then answers. */
const COMMENTS_OFF = [403, 404, 410, 422];

export function pushesOf(api: Api): Pushes {
  const { repos } = api.rest;
  return {
    isProtected: (branch) =>
      orNoBranch(api, branch, false, () =>
        api.fresh("protected", repos.getBranch, { branch }, (data) => data.protected),
      ),

    latest: async (branch) => {
      const asked = repos.listActivities({ ...api.where, ref: `refs/heads/${branch}`, direction: "desc", per_page: 1 });
      const [last] = (await orElse([403, 404], null, asked))?.data ?? [];
      return last ? { commit: last.after, at: last.timestamp } : null;
    },

    mergedPullsOf: (commit) =>
      api.fresh(
        "merged pulls with",
        repos.listPullRequestsAssociatedWithCommit,
        { commit_sha: commit, per_page: PAGE },
        (pulls) =>
          pulls.flatMap((pull) => {
            const { number, head, base, merged_at: mergedAt, merge_commit_sha: mergeCommit } = pull;
            const trunk = String(dig(pull, "stack", "base", "ref") ?? base.ref);
            return mergedAt ? [{ number, head: head.sha, trunk, mergedAt, mergeCommit }] : [];
          }),
      ),

    comments: (commit) => {
      const listing = api.pages("commit comments", repos.listCommentsForCommit, { commit_sha: commit }, (page) =>
        page.map(({ user, body }) => ({ login: accountOf(user).login, body })),
      );
      return orElse(COMMENTS_OFF, [], listing);
    },

    comment: async (commit, body) => {
      await orElse(COMMENTS_OFF, null, repos.createCommitComment({ ...api.where, commit_sha: commit, body }));
    },
  };
}
