import { dig } from "../../base/documents/conform.js";
import { uniqueBy } from "../../base/lists.js";
import { latestOf } from "../../base/times.js";
import type { ListedPull, Pull, PullSummary, Pulls } from "../../ports/pulls.js";
import { accountOf } from "./account.js";
import { type Api, PAGE } from "./api.js";
import { type Client, orElse } from "./client.js";
import { reviewsOf } from "./reviews.js";

type Listed = Awaited<ReturnType<Client["rest"]["pulls"]["list"]>>["data"][number];
type Whole = Awaited<ReturnType<Client["rest"]["pulls"]["get"]>>["data"];

const INDEX = "open pulls index";
/** The open pull requests as last listed. It has every change that was made before `time`. */
type Index = { known: PullSummary[]; time: string };

const LAST_UPDATED_FIRST = { sort: "updated", direction: "desc" } as const;
const RECENTLY_OPEN = { state: "open", ...LAST_UPDATED_FIRST } as const;
/** A full page is megabytes, and every job lists pull requests. Few change between jobs, so try a short page first. */
const SHORT_PAGE = { ...RECENTLY_OPEN, per_page: 10 };

export function pullsOf(api: Api): Pulls {
  const { pulls, repos } = api.rest;
  /** Caches the list, with the newest update time on the first page read. The later entry for a number wins. */
  const index = (all: readonly PullSummary[], read: readonly PullSummary[]): PullSummary[] => {
    const time = latestOf(read.slice(0, PAGE).map(({ updatedAt }) => updatedAt)) ?? "";
    return api.remember<Index>(INDEX, { known: uniqueBy(all, ({ number }) => number), time }).known;
  };

  return {
    get: async (number) => {
      const pull = await orElse([404], null, api.fresh("pull", pulls.get, { pull_number: number }, pullOf));
      // Listing open pull requests never shows a closing. Two closed ones with the same head, left in the index,
      // would enqueue each other for ever.
      const last = pull && pull.state !== "open" && api.recall<Index>(INDEX);
      if (last) api.remember<Index>(INDEX, { ...last, known: last.known.filter((other) => other.number !== number) });
      return pull;
    },

    open: async () => {
      // Sort by creation time: sorted by update time, one could move between pages and be missed.
      const oldestFirst = { state: "open", sort: "created", direction: "asc" } as const;
      const all = await api.pages("pulls", pulls.list, oldestFirst, summariesOf);
      return index(all, all);
    },

    probablyOpen: async () => {
      const { known, time } = api.recall<Index>(INDEX) ?? { known: [], time: "" };
      if (known.length > SHORT_PAGE.per_page) {
        const latest = await api.fresh("latest pulls", pulls.list, SHORT_PAGE, summariesOf);
        if (latest.some(({ updatedAt }) => updatedAt < time)) return index([...known, ...latest], latest);
      }
      const fingerprints = new Set(known.map(fingerprintOf));
      const changed = await api.pages("pulls", pulls.list, RECENTLY_OPEN, summariesOf, (page) =>
        page.slice(-1).every((last) => fingerprints.has(fingerprintOf(last))),
      );
      const isWhole = changed.length === 0 || changed.length % PAGE !== 0;
      return index(isWhole ? changed : [...known, ...changed], changed);
    },

    closedFrom: (label) => {
      const params = { state: "closed", head: label, sort: "created", direction: "desc" } as const;
      return api.pages("pulls", pulls.list, params, summariesOf, (page) => page.some(isMerged));
    },

    openWith: (commit) => {
      const found = api.pages(
        "open pulls with",
        repos.listPullRequestsAssociatedWithCommit,
        { commit_sha: commit },
        (page) => page.filter(({ state }) => state === "open").map(({ number }) => number),
      );
      return orElse([404, 422], [], found);
    },

    lastMerged: (count) =>
      api.pages(
        "merged pulls",
        pulls.list,
        { state: "closed", ...LAST_UPDATED_FIRST },
        (page) => summariesOf(page).filter(isMerged),
        (_, all) => all.length >= count,
      ),

    updatedSince: async (time, count) => {
      const isRecent = ({ updatedAt }: PullSummary): boolean => new Date(updatedAt) >= time;
      const listed = await api.pages(
        "updated pulls",
        pulls.list,
        { state: "all", ...LAST_UPDATED_FIRST },
        (page) => page.map(listedOf),
        (page, all) => all.length >= count || !page.every(isRecent),
      );
      return uniqueBy(listed.filter(isRecent), ({ number }) => number).slice(0, count);
    },

    ...reviewsOf(api),
  };
}

function summariesOf(page: Listed[]): PullSummary[] {
  return page.map(summaryOf);
}

function isMerged({ state }: PullSummary): boolean {
  return state === "merged";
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
