import { attempt, attemptOrRetry, Failure, isRetryable } from "../base/failure.js";
import type { Html } from "../base/html.js";
import { inParallel } from "../base/in-parallel.js";
import { once, onceEach } from "../base/once.js";
import type { Host } from "../context/host.js";
import { openRepoContext, type RepoContext } from "../context/repo-context.js";
import { hasEnded } from "../gates/red-marker/rules/markers.js";
import { markerVerdictOn, pullsByHead } from "../jobs/pull/inspect-pull.js";
import { Ledger } from "../ledger/ledger.js";
import { SETTINGS_PATH } from "../policy/policy.js";
import { type BranchState, readOverview } from "./overview.js";
import { type Badge, branchBadge, pullBadge } from "./page/badges.js";
import type { PullRow } from "./page/pulls.js";
import { statusPage } from "./page/status-page.js";
import { type PostedPull, postedVerdicts } from "./posted-verdict.js";
import type { Stats } from "./stats.js";
import { markerEventsSince, TIMELINE_MS, timelineOf } from "./timeline.js";

/** What anyone may see of one repository. Each part is read at most once, whatever names are asked for. */
export interface Views {
  /** Null for a branch that does not exist. */
  branch(name: string): Promise<Badge | null>;
  /** Null for a pull request that is not open. */
  pull(number: number): Promise<Badge | null>;
  page(): Promise<Html>;
  /** The integration branches, for the owner's list. Null if the repository may not be listed. */
  listing(): Promise<BranchState[] | null>;
}

/** The reads that only the App makes. */
export interface ViewSources {
  pulls(): Promise<PostedPull[]>;
  /** A time since which the App has run with the settings that this commit holds. */
  watchedSince(commit: string): Promise<string>;
  /** Null if they cannot be read just now. */
  stats(context: RepoContext): Promise<Stats | null>;
}

/** Null if the repository has no policy, or its `badges` setting hides it. */
export async function openViews(host: Host, sources: ViewSources): Promise<Views | null> {
  const opened = await openRepoContext(host);
  if (opened?.policyError && isRetryable(opened.policyError)) throw opened.policyError;
  const access = opened && (await accessOf(opened));
  if (!opened || !access) return null;

  // A failure that the ledger refused may come with no further webhook, so the App's list is looked at each time.
  const context: RepoContext = { ...opened, listUnrecorded: async () => (await host.unrecordedFailures?.list()) ?? [] };
  const unrecorded = async (): Promise<string[]> => (await context.listUnrecorded()).map(({ branch }) => branch);
  const whileUnchanged = <T>(read: () => Promise<T>): (() => Promise<T>) => {
    const cached = onceEach((_: string) => read());
    return async () => cached((await unrecorded()).join());
  };
  const { repo, about, redact } = context;
  const ledger = new Ledger(repo.ledger);
  const names = once(async () => (await repo.history.branchesStartingWith("")).map(({ branch }) => branch));
  const pulls = once(sources.pulls);
  const overview = whileUnchanged(async () => {
    const [read, existing] = [await readOverview(context, 0), new Set((await names()).map(redact))];
    return { ...read, branches: read.branches.map((one) => ({ ...one, isMissing: !existing.has(one.name) })) };
  });
  return {
    branch: async (name) => {
      if (!(await names()).includes(name)) return null;
      const log = context.policyError ?? (await attemptOrRetry(() => ledger.markers()));
      const own = log instanceof Failure ? null : log.open.filter(({ branch }) => branch === name);
      const open = own?.filter((marker) => !hasEnded(marker, context.now())) ?? null;
      return branchBadge(redact(name), open, (await unrecorded()).includes(name));
    },
    pull: async (number) => {
      const pull = (await pulls()).find((one) => one.number === number);
      return pull ? pullBadge(number, postedVerdicts(pull.results)) : null;
    },
    page: whileUnchanged(async () => {
      const [state, tip] = [await overview(), await context.tipOf(about.defaultBranch)];
      const from = new Date(context.now().getTime() - TIMELINE_MS);
      const events = state.problem ?? (await attemptOrRetry(() => markerEventsSince(repo.ledger, ledger, from)));
      return statusPage({
        ...state,
        context,
        isDetailed: access === "detailed",
        rows: await rowsOf(context, state.problem ? null : ledger, await pulls()),
        timeline: !tip || events instanceof Failure ? null : timelineOf(events, await sources.watchedSince(tip)),
        stats: access === "detailed" && !state.problem ? await sources.stats(context) : null,
      });
    }),
    listing: async () => (about.isPrivate && access !== "detailed" ? null : (await overview()).branches),
  };
}

/** In a policy with a mistake, any of these may be a wish to hide the repository. */
const MAY_HIDE = /\b(off\b|extends\b|badges?\s*:(?!\s*["']?(auto|public|detailed)\b))/i;

async function accessOf(context: RepoContext): Promise<"brief" | "detailed" | null> {
  const { policy, policyError, about, repo, tipOf } = context;
  if (policyError) {
    const tip = about.isPrivate ? null : await tipOf(about.defaultBranch);
    const text = tip && (await attempt(async () => (await repo.files.read(tip, SETTINGS_PATH)) ?? ""));
    // The forbidden patterns may be unreadable too, so titles are left out.
    return typeof text === "string" && !MAY_HIDE.test(text) ? "brief" : null;
  }
  const { badges } = policy.settings;
  if (badges === "off" || (about.isPrivate && badges === "auto")) return null;
  return about.isPrivate && badges === "public" ? "brief" : "detailed";
}

/** Rows show what is posted. The red-marker gate is also judged, to tell which statuses are still to be updated. */
async function rowsOf(context: RepoContext, ledger: Ledger | null, pulls: readonly PostedPull[]): Promise<PullRow[]> {
  const open = new Set(pulls.map(({ number }) => number));
  const onHead = pullsByHead((await context.repo.pulls.probablyOpen()).filter(({ number }) => open.has(number)));
  return inParallel(pulls, async (pull) => {
    const judged = ledger && (await markerVerdictOn(context, ledger, onHead.get(pull.head) ?? []));
    if (judged?.fault) throw judged.fault;
    return { pull, verdicts: postedVerdicts(pull.results), markerNow: judged?.verdicts[0] };
  });
}
