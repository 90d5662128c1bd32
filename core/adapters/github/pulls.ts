import { dig } from "../../base/documents/conform.js";
import type { ListedPull, Pull, PullSummary, Pulls } from "../../ports/pulls.js";
import { accountOf } from "./account.js";
import { type Api, PAGE } from "./api.js";
import { type Client, orElse } from "./client.js";
import { reviewsOf } from "./reviews.js";

type Listed = Awaited<ReturnType<Client["rest"]["pulls"]["list"]>>["data"][number];
type Whole = Awaited<ReturnType<Client["rest"]["pulls"]["get"]>>["data"];

const INDEX = "open pulls index";
const INDEX_TIME = "open pulls index time";
/** A full page is megabytes, and every job lists pull requests. Few change between jobs, so try a short page first. */
const SHORT_PAGE = 10;

export function pullsOf(api: Api): Pulls {
  const { pulls, repos } = api.rest;
  const listOpen = (enough?: (page: PullSummary[]) => boolean): Promise<PullSummary[]> =>
    api.pages(
      "open pulls",
      (where) => pulls.list({ ...where, state: "open", sort: "updated", direction: "desc" }),
      (page) => page.map(summaryOf),
      enough,
    );
  /** Caches the list, with the newest update time on its first page. The list has every change before that time. */
  const index = (all: readonly PullSummary[], read: readonly PullSummary[]): PullSummary[] => {
    const times = read.slice(0, PAGE).map(({ updatedAt }) => updatedAt);
    api.remember(INDEX_TIME, times.sort().at(-1) ?? "");
    return api.remember(INDEX, distinct(all));
  };

  return {
    get: async (number) => {
      const asked = api.fresh(`pull ${number}`, (where) => pulls.get({ ...where, pull_number: number }), pullOf);
      const pull = await orElse([404], null, asked);
      // Listing open pull requests never shows a closing. Two closed ones with the same head, left in the index,
      // would enqueue each other for ever.
      const known = pull && pull.state !== "open" ? api.recall<PullSummary[]>(INDEX) : undefined;
      const rest = known?.filter((other) => other.number !== number);
      if (rest) api.remember(INDEX, rest);
      return pull;
    },

    open: async () => {
      // Sort by creation time: sorted by update time, one could move between pages and be missed.
      const all = await api.pages(
        "open pulls by age",
        (where) => pulls.list({ ...where, state: "open", sort: "created", direction: "asc" }),
        (page) => page.map(summaryOf),
      );
      return index(all, all);
    },

    probablyOpen: async () => {
      const [known, time] = [api.recall<PullSummary[]>(INDEX) ?? [], api.recall<string>(INDEX_TIME) ?? ""];
      if (known.length > SHORT_PAGE) {
        const latest = await api.fresh(
          "latest open pulls",
          (where) => pulls.list({ ...where, state: "open", sort: "updated", direction: "desc", per_page: SHORT_PAGE }),
          (page) => page.map(summaryOf),
        );
        if (latest.some(({ updatedAt }) => updatedAt < time)) return index([...known, ...latest], latest);
      }
      const fingerprints = new Set(known.map(fingerprintOf));
      const changed = await listOpen((page) => page.slice(-1).every((last) => fingerprints.has(fingerprintOf(last))));
      const isWhole = changed.length === 0 || changed.length % PAGE !== 0;
      return index(isWhole ? changed : [...known, ...changed], changed);
    },

    closedFrom: (label) =>
      api.pages(
        `ended from ${label}`,
        (where) => pulls.list({ ...where, state: "closed", head: label, sort: "created", direction: "desc" }),
        (page) => page.map(summaryOf),
        (page) => page.some(({ state }) => state === "merged"),
      ),

    mergedWith: (commit) =>
      api.fresh(
        `pulls with ${commit}`,
        (where) => repos.listPullRequestsAssociatedWithCommit({ ...where, commit_sha: commit }),
        (found) => found.filter(({ merged_at }) => merged_at).map(({ number }) => number),
      ),

    openWith: async (commit) => {
      const found = api.pages(
        `all pulls with ${commit}`,
        (where) => repos.listPullRequestsAssociatedWithCommit({ ...where, commit_sha: commit }),
        (page) => page.map(({ number, state }) => ({ number, state })),
      );
      return (await orElse([404, 422], [], found)).flatMap(({ number, state }) => (state === "open" ? [number] : []));
    },

    lastMerged: async (count) => {
      const isMerged = ({ state }: PullSummary): boolean => state === "merged";
      let found = 0;
      const closed = await api.pages(
        "ended pulls",
        (where) => pulls.list({ ...where, state: "closed", sort: "updated", direction: "desc" }),
        (page) => page.map(summaryOf),
        (page) => {
          found += page.filter(isMerged).length;
          return found >= count;
        },
      );
      return closed.filter(isMerged);
    },

    updatedSince: async (time, count) => {
      const isRecent = ({ updatedAt }: PullSummary): boolean => new Date(updatedAt) >= time;
      let found = 0;
      const listed = await api.pages(
        "updated pulls",
        (where) => pulls.list({ ...where, state: "all", sort: "updated", direction: "desc" }),
        (page) => page.map(listedOf),
        (page) => {
          found += page.length;
          return found >= count || !page.every(isRecent);
        },
      );
      return distinct(listed.filter(isRecent)).slice(0, count);
    },

    ...reviewsOf(api),
  };
}

function summaryOf(pull: Listed | Whole): PullSummary {
  const { head, base } = pull;
  const stackBase = dig(pull, "stack", "base", "ref");
  return {
    number: pull.number,
    state: pull.state === "open" ? "open" : pull.merged_at ? "merged" : "closed",
    draft: pull.draft ?? false,
    autoMerge: Boolean(pull.auto_merge),
    // A fork that was deleted has no repository.
    head: { sha: head.sha, branch: head.ref, label: head.label, isFork: head.repo?.id !== base.repo.id },
    base: { sha: base.sha, branch: base.ref },
    trunk: typeof stackBase === "string" ? stackBase : base.ref,
    labels: pull.labels.map(({ name }) => name),
    updatedAt: pull.updated_at,
  };
}

function pullOf(pull: Whole): Pull {
  return { ...listedOf(pull), commentCount: pull.comments, inlineCommentCount: pull.review_comments };
}

function listedOf(pull: Listed | Whole): ListedPull {
  const { repo } = pull.base;
  return {
    ...summaryOf(pull),
    title: pull.title,
    body: pull.body ?? "",
    opener: accountOf(pull.user),
    openedAt: pull.created_at,
    repository: { defaultBranch: repo.default_branch, isPrivate: repo.private, url: repo.html_url },
  };
}

function fingerprintOf({ number, updatedAt, head, trunk }: PullSummary): string {
  return `${number} ${updatedAt} ${head.sha} ${trunk}`;
}

/** The later entry for a number wins. */
function distinct<P extends PullSummary>(pulls: readonly P[]): P[] {
  return [...new Map(pulls.map((pull) => [pull.number, pull])).values()];
}
