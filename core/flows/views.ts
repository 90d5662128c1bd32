import { timelineOf } from "../markers/timeline.js";
import { type Badge, branchBadge, pullBadge } from "../report/badges.js";
import { Failure } from "../report/failure.js";
import { postedVerdict, unposted } from "../report/posted-verdict.js";
import { statusPage } from "../report/status-page.js";
import { checkName, GATES, type Verdict } from "../report/verdict.js";
import { attempt, isPassing } from "./attempt.js";
import type { Host } from "./host.js";
import { Ledger } from "./ledger/ledger.js";
import { once, onceEach } from "./once.js";
import { readOverview } from "./overview.js";
import { openSite, type Site } from "./site.js";

const PULLS_ON_PAGE = 100;

/** What anyone may see of one repository. Each part is read at most once, whatever names are asked for. */
export interface Views {
  /** Null for a branch that does not exist. */
  branch(name: string): Promise<Badge | null>;
  /** Null for a pull request that is not open. */
  pull(number: number): Promise<Badge | null>;
  page(): Promise<string>;
}

/** Null for a repository that is not gated, or that does not show itself. */
export async function openViews(host: Host): Promise<Views | null> {
  const site = await openSite(host);
  if (site?.broken && isPassing(site.broken)) throw site.broken;
  const setting = site?.policy.settings.badges;
  if (!site || setting === "off" || (site.about.isPrivate && setting !== "public")) return null;

  const { history, pulls } = site.repo;
  const ledger = new Ledger(site.repo.ledger);
  const branches = once(async () => new Set((await history.branchesStartingWith("")).map(({ branch }) => branch)));
  const open = once(async () => new Map((await pulls.probablyOpen()).map((pull) => [pull.number, pull.head.sha])));
  const verdictsOn = onceEach((head: string) => postedOn(site, head));
  return {
    branch: async (name) => {
      if (!(await branches()).has(name)) return null;
      const log = site.broken ?? (await attempt(() => ledger.markers()));
      if (log instanceof Failure && isPassing(log)) throw log;
      return branchBadge(
        site.redact(name),
        log instanceof Failure ? null : log.open.filter(({ branch }) => branch === name),
      );
    },
    pull: async (number) => {
      const head = (await open()).get(number);
      return head ? pullBadge(number, await verdictsOn(head)) : null;
    },
    page: once(async () => {
      const overview = await readOverview(site, PULLS_ON_PAGE);
      const timeline = timelineOf(overview.problem ? [] : await ledger.markerEvents());
      const { repo, about, policy, redact } = site;
      return statusPage({ ...overview, timeline, name: repo.name, url: about.url, now: site.now(), policy, redact });
    }),
  };
}

async function postedOn({ repo: { results } }: Site, head: string): Promise<Verdict[]> {
  const posted = (await Promise.all([results.checkRuns(head), results.statuses(head)])).flat();
  return GATES.map((gate) => {
    const last = posted.find(({ name }) => name === checkName(gate));
    return last ? postedVerdict(gate, last) : unposted(gate);
  });
}
