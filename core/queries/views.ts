import { attempt, isRetryable } from "../base/attempt.js";
import { Failure } from "../base/failure.js";
import { once, onceEach } from "../base/once.js";
import type { Host } from "../context/host.js";
import { openRepoContext } from "../context/repo-context.js";
import { Ledger } from "../ledger/ledger.js";
import { GATES } from "../verdict/verdict.js";
import { readOverview } from "./overview.js";
import { type Badge, branchBadge, pullBadge } from "./page/badges.js";
import { statusPage } from "./page/status-page.js";
import { postedReader } from "./posted-verdict.js";
import { timelineOf } from "./timeline.js";

const PULLS_ON_PAGE = 100;

/** What anyone may see of one repository. Each part is read at most once, whatever names are asked for. */
export interface Views {
  /** Null for a branch that does not exist. */
  branch(name: string): Promise<Badge | null>;
  /** Null for a pull request that is not open. */
  pull(number: number): Promise<Badge | null>;
  page(): Promise<string>;
}

/** Null if the repository has no policy, or its `badges` setting hides it. */
export async function openViews(host: Host): Promise<Views | null> {
  const context = await openRepoContext(host);
  if (context?.policyError && isRetryable(context.policyError)) throw context.policyError;
  const setting = context?.policy.settings.badges;
  if (!context || setting === "off" || (context.about.isPrivate && setting !== "public")) return null;

  const { history, pulls } = context.repo;
  const ledger = new Ledger(context.repo.ledger);
  const branches = once(async () => new Set((await history.branchesStartingWith("")).map(({ branch }) => branch)));
  const open = once(async () => new Map((await pulls.probablyOpen()).map((pull) => [pull.number, pull.head.sha])));
  const verdictsOn = onceEach((head: string) => postedReader(context.repo.results, GATES)(head));
  return {
    branch: async (name) => {
      if (!(await branches()).has(name)) return null;
      const log = context.policyError ?? (await attempt(() => ledger.markers()));
      if (log instanceof Failure && isRetryable(log)) throw log;
      return branchBadge(
        context.redact(name),
        log instanceof Failure ? null : log.open.filter(({ branch }) => branch === name),
      );
    },
    pull: async (number) => {
      const head = (await open()).get(number);
      return head ? pullBadge(number, await verdictsOn(head)) : null;
    },
    page: once(async () => {
      const overview = await readOverview(context, PULLS_ON_PAGE);
      const timeline = timelineOf(overview.problem ? [] : await ledger.markerEvents());
      const { repo, about, policy, redact } = context;
      return statusPage({ ...overview, timeline, name: repo.name, url: about.url, now: context.now(), policy, redact });
    }),
  };
}
