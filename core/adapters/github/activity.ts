import { posix } from "node:path";
import { Failure } from "../../base/failure.js";
import { mayHoldCommand } from "../../jobs/jobs-for-event.js";
import type { Activity } from "../../ports/activity.js";
import type { Api } from "./api.js";
import { chargedAs, orElse } from "./client.js";
import { surveyOf } from "./survey.js";

const FILES_PER_QUERY = 200;

export function activityOf(api: Api): Activity {
  const { checks, issues } = api.rest;
  return {
    survey: () => orElse([403], null, surveyOf(api)),

    // With a `since` parameter the URL would change every time, and could never return a free 304.
    comments: (isOld) =>
      api.pages(
        "remarks",
        issues.listCommentsForRepo,
        { sort: "created", direction: "desc" },
        (page) =>
          page.map(({ id, issue_url, html_url, created_at, body, reactions }) => ({
            id,
            thread: Number(posix.basename(issue_url)),
            onPull: /\/pull\/\d+#/.test(html_url),
            createdAt: created_at,
            mayHoldCommand: mayHoldCommand(body ?? ""),
            acknowledged: (reactions?.["+1"] ?? 0) > 0,
          })),
        (page) => page.some(isOld),
      ),

    hashes: async (commit, paths) => {
      const keyOf = (path: string): string => `hash ${commit} ${path}`;
      const hashes = new Map(paths.map((path) => [path, api.recall<string | null>(keyOf(path)) ?? null]));
      const unknown = paths.filter((path) => api.recall(keyOf(path)) === undefined);
      while (unknown.length > 0) {
        const some = unknown.splice(0, FILES_PER_QUERY);
        const fields = some.map(
          (path, at) => `f${at}: object(expression: ${JSON.stringify(`${commit}:${path}`)}) { oid }`,
        );
        const repository = await api.queryRepository<Record<string, { oid: string } | null>>(
          `query Hashes($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) {
            commit: object(oid: "${commit}") { oid } ${fields.join(" ")}
          } }`,
        );
        // Every file would seem to be missing.
        if (!repository.commit) throw new Failure("github", `GitHub does not have the commit ${commit} yet`);
        for (const [at, path] of some.entries())
          hashes.set(path, api.remember(keyOf(path), repository[`f${at}`]?.oid ?? null));
      }
      return hashes;
    },

    setExternalId: async (check_run_id, external_id) => {
      await checks.update({ ...api.where, ...chargedAs("free"), check_run_id, external_id });
    },
  };
}
