import { posix } from "node:path";
import { onceEach } from "../../base/once.js";
import { mayHoldCommand } from "../../jobs/jobs-for-event.js";
import type { Activity } from "../../ports/activity.js";
import { type Api, PAGE } from "./api.js";
import { summaryOf } from "./pulls.js";

/** These calls use no `since` parameter: a URL that changed every time could never return a free 304. */
export function activityOf(api: Api): Activity {
  const { issues, pulls } = api.rest;
  return {
    comments: (isOld) =>
      api.pages(
        "remarks",
        (where) => issues.listCommentsForRepo({ ...where, sort: "created", direction: "desc" }),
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

    recentlyClosed: () =>
      api.fresh(
        "last ended",
        (where) => pulls.list({ ...where, state: "closed", sort: "updated", direction: "desc", per_page: PAGE }),
        (page) => page.map(summaryOf),
      ),

    hashes: async (commit, paths) => {
      // Folder by folder, so that only those which changed are read again.
      const entriesOf = onceEach(async (folder: string): Promise<Map<string, string>> => {
        const tree = folder === "." ? commit : await hashOf(folder);
        return new Map(tree ? await entriesIn(api, tree) : []);
      });
      const hashOf = async (path: string): Promise<string | null> =>
        (await entriesOf(posix.dirname(path))).get(posix.basename(path)) ?? null;
      const hashes = new Map<string, string | null>();
      for (const path of paths) hashes.set(path, await hashOf(path));
      return hashes;
    },
  };
}

function entriesIn(api: Api, tree_sha: string): Promise<[string, string][]> {
  return api.pinned(`entries ${tree_sha}`, async () => {
    const { data } = await api.rest.git.getTree({ ...api.where, tree_sha });
    return data.tree.map(({ path, sha }): [string, string] => [path, sha]);
  });
}
