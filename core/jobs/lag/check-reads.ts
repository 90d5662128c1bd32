import { digestOf } from "../../base/digest.js";
import { StaleRead } from "../../base/stale-read.js";
import type { KnownChange } from "../../context/host.js";
import type { History } from "../../ports/history.js";
import type { Approval, Pull, PullEvents, PullSummary } from "../../ports/pulls.js";
import type { Repository } from "../../ports/repository.js";
import type { Discussion, Post } from "../../ports/review-threads.js";
import { pullStateOf } from "./changes-in-event.js";

type Kind = KnownChange["kind"];
type ChangeOf<K extends Kind> = KnownChange & { kind: K };

/** Called with the time of a change that a read may lack. The job goes on: a comment may also have been deleted. */
type Suspect = (changedAt: number) => void;

/** Wraps `repo` so that each read is compared with the known changes. It adds no call to an up-to-date read. */
export function checkReads(repo: Repository, known: readonly KnownChange[], suspect: Suspect): Repository {
  const { history, pulls, results, reviewThreads, threads } = repo;

  /** Wraps the read of a thread or a commit. `shows` says whether its answer has one known change of those kinds. */
  function checked<K extends Kind, S extends number | string, T>(
    read: (subject: S) => Promise<T>,
    kinds: K[],
    shows: (answer: T, change: ChangeOf<K>) => boolean,
  ): (subject: S) => Promise<T> {
    return async (subject) => {
      const answer = await read(subject);
      for (const change of known) if (isAbout(change, kinds, subject) && !shows(answer, change)) suspect(change.at);
      return answer;
    };
  }

  let firstPull: Pull | null = null;
  const get = async (number: number): Promise<Pull | null> => {
    const pull = await checked(pulls.get, ["pull"], pullShows)(number);
    firstPull ??= pull;
    return pull;
  };
  // A marker blocks only the pull requests that are listed. So one that is not listed yet is judged until it is.
  const probablyOpen = async (): Promise<PullSummary[]> => {
    const open = await pulls.probablyOpen();
    if (firstPull?.state === "open" && !open.some(({ number }) => number === firstPull?.number))
      suspect(Date.parse(firstPull.updatedAt));
    return open;
  };
  const tip = async (branch: string): Promise<string | null> => {
    const sha = await history.tip(branch);
    for (const change of known) if (await isTipBehind(history, branch, sha, change)) suspect(change.at);
    return sha;
  };
  // A job that cannot see Teamgate's last comment on a thread would post it again.
  const hiddenSince = new Map<number, number>();
  const comments = checked(threads.comments, ["comment"], (listed, change) => {
    const isListed = listed.some(({ id }) => id === change.id);
    if (!isListed && change.isOwn) hiddenSince.set(change.number, change.at);
    return isListed;
  });
  const comment = async (thread: number, body: string): Promise<number> => {
    const since = hiddenSince.get(thread);
    if (since) throw new StaleRead(`Teamgate's comment on #${thread}`, since);
    return threads.comment(thread, body);
  };
  const allCheckRuns = checked((sha: string) => results.checkRuns(sha), ["check run"], resultsShow);

  return {
    ...repo,
    history: { ...history, tip },
    pulls: {
      ...pulls,
      get,
      probablyOpen,
      reviews: checked(pulls.reviews, ["review"], reviewsShow),
      inlineComments: checked(pulls.inlineComments, ["inline comment"], (comments, change) =>
        comments.some(({ id, updatedAt }) => id === change.id && Date.parse(updatedAt) >= change.at),
      ),
      events: checked(pulls.events, ["review"], eventsShow),
    },
    results: {
      ...results,
      statuses: checked(results.statuses, ["status"], resultsShow),
      checkRuns: (sha, appId) => (appId ? results.checkRuns(sha, appId) : allCheckRuns(sha)),
      workflowRuns: checked(results.workflowRuns, ["workflow run"], resultsShow),
    },
    reviewThreads: {
      ...reviewThreads,
      discussion: checked(reviewThreads.discussion, ["comment", "inline comment", "review"], discussionShows),
    },
    threads: { ...threads, comments, comment },
  };
}

function isAbout<K extends Kind>(change: KnownChange, kinds: K[], subject: number | string): change is ChangeOf<K> {
  if (!kinds.some((kind) => kind === change.kind)) return false;
  return "number" in change ? change.number === subject : "sha" in change && change.sha === subject;
}

/** Throws if the read is certainly older than the change, so that nothing is decided from it. */
function pullShows(pull: Pull | null, change: ChangeOf<"pull">): boolean {
  const missing = `the latest change to #${change.number}`;
  if (!pull) throw new StaleRead(missing, change.at);
  const { head, base, title, body } = pull;
  const state = pullStateOf({ head: head.sha, base: base.branch, title, body, open: pull.state === "open" });
  if (state === change.state) return true;
  const updatedAt = Date.parse(pull.updatedAt);
  if (updatedAt < change.at) throw new StaleRead(missing, change.at);
  // Times are in whole seconds, so two changes can share one. A comment can also move the time while the head lags.
  return !(change.state && updatedAt === change.at) && head.sha !== change.before;
}

function reviewsShow(reviews: Approval[], change: ChangeOf<"review">): boolean {
  const review = reviews.find(({ id }) => id === change.id);
  if (!review || (change.dismissed && review.state !== "DISMISSED")) return false;
  return !change.text || change.text === digestOf(review.body);
}

function eventsShow({ dismissals }: PullEvents, change: ChangeOf<"review">): boolean {
  return !change.dismissed || dismissals.some(({ reviewId }) => reviewId === change.id);
}

function discussionShows(discussion: Discussion, change: ChangeOf<"comment" | "inline comment" | "review">): boolean {
  const isChanged = ({ id }: Post): boolean => id === String(change.id);
  if (change.kind === "review") return discussion.reviews.some(isChanged);
  const inline = discussion.threads.flatMap(({ first, replies }) => [first, ...replies]);
  const post = (change.kind === "comment" ? discussion.comments : inline).find(isChanged);
  // REST and GraphQL can put one edit in neighbouring seconds.
  return post !== undefined && Date.parse(post.at) >= change.at - 1000;
}

function resultsShow(
  listed: { id: number; conclusion?: string | null; attempt?: number }[],
  change: ChangeOf<"status" | "check run" | "workflow run">,
): boolean {
  const result = listed.find(({ id }) => id === change.id);
  if (!result) return false;
  const attemptsSince = (result.attempt ?? 0) - (change.attempt ?? 0);
  return attemptsSince > 0 || (attemptsSince === 0 && result.conclusion !== null);
}

async function isTipBehind(
  history: History,
  branch: string,
  tip: string | null,
  change: KnownChange,
): Promise<boolean> {
  if (!("branch" in change) || change.branch !== branch) return false;
  if (change.kind === "push") return tip === change.before;
  return tip !== null && tip !== change.sha && history.contains(change.sha, tip);
}
