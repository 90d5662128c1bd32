import { LRUCache } from "lru-cache";
import { installationsOf, repositoriesOf } from "../../core/adapters/github/installed.js";
import { postedPulls, settingsChangedAt } from "../../core/adapters/github/posted-pulls.js";
import { dig } from "../../core/base/documents/conform.js";
import type { Html } from "../../core/base/html.js";
import { readOnly } from "../../core/context/host.js";
import type { Badge } from "../../core/queries/page/badges.js";
import { readStats, type Stats } from "../../core/queries/stats.js";
import { TIMELINE_DAYS } from "../../core/queries/timeline.js";
import { openViews, type Views } from "../../core/queries/views.js";
import type { Installations } from "../installations.js";
import { touchesPolicy } from "../receive.js";
import { LastGood, type Shown } from "./last-good.js";
import { OpenPulls } from "./open-pulls.js";
import { OwnerList } from "./owner-list.js";

/** How long a read is trusted. A webhook may be lost, or reach another replica. */
const FRESH_MS = 60_000;
/** Statistics cost about two calls for each pull request, so they cover few and are kept longer. */
const STATS = { pulls: 20, ms: 3_600_000 };

interface Listed {
  installation: number;
  installedAt: string;
  /** owner/name, as GitHub spells it. */
  name: string;
  isPrivate: boolean;
}

/** A webhook drops `views`, and marks the pull requests that it names. */
type Known = { pulls: OpenPulls; views?: Promise<Views | null> };

/** A private repository could not be read. A visitor must not learn from the error that it exists. */
class Unreadable extends Error {}

/** Caches a promise, even a rejected one, so that heavy traffic or an outage causes no extra calls. */
function cached<T extends object>(cache: LRUCache<string, T>, key: string, load: () => T): T {
  const value = cache.get(key) ?? load();
  if (!cache.has(key)) cache.set(key, value);
  return value;
}

/** Keeps what badges and pages have read. Each method gives null for what is unknown or hidden. */
export class Viewer {
  private readonly owners = new LRUCache<string, ReturnType<typeof installationsOf>>({ max: 1, ttl: FRESH_MS });
  private readonly lists = new LRUCache<string, Promise<Map<string, Listed>>>({ max: 1000, ttl: FRESH_MS });
  private readonly read = new LRUCache<string, Known>({ max: 200, ttl: FRESH_MS, ttlAutopurge: true });
  private readonly stats = new LRUCache<string, Promise<Stats | null>>({ max: 200, ttl: STATS.ms });
  private readonly listedAsPublic = new Set<string>();
  private readonly pages: LastGood<Html>;
  private readonly badges: LastGood<Badge>;
  private readonly ownerList: OwnerList;

  constructor(private readonly installations: Installations) {
    const { now } = installations.clock;
    [this.pages, this.badges] = [new LastGood(now), new LastGood(now)];
    this.ownerList = new OwnerList(async (name) => (await (await this.open(name))?.listing()) ?? null, now);
  }

  page(name: string): Promise<Shown<Html> | null> {
    return this.shown(this.pages, name, "", (views) => views.page());
  }

  badge(name: string, of: string | number): Promise<Shown<Badge> | null> {
    const read = (views: Views): Promise<Badge | null> => (typeof of === "number" ? views.pull(of) : views.branch(of));
    return this.shown(this.badges, name, JSON.stringify(of), read);
  }

  ownerPage(name: string): Promise<Shown<Html> | null> {
    const owner = name.toLowerCase();
    return this.pages.read(`${owner}/`, async () => {
      const listed = [...(await this.listOf(owner)).values()];
      return listed.length > 0 ? this.ownerList.page(owner, listed) : null;
    });
  }

  noteEvent(event: string, payload: unknown): void {
    const name = String(dig(payload, "repository", "full_name") ?? "");
    const isInstallation = event.startsWith("installation");
    if (isInstallation) for (const cache of [this.owners, this.lists]) cache.clear();
    // A new policy may hide this repository, or others that extend its settings.
    const isOnDefault = dig(payload, "ref") === `refs/heads/${dig(payload, "repository", "default_branch")}`;
    if (isInstallation || (isOnDefault && touchesPolicy(payload)))
      this.forget(String(dig(payload, "installation", "account", "login") ?? name.split("/")[0]));
    this.ownerList.touch(name);
    const known = this.read.get(name);
    if (!known) return;
    known.views = undefined;
    known.pulls.touch(
      dig(payload, "pull_request", "number"),
      dig(payload, "sha"),
      dig(payload, "check_run", "head_sha"),
    );
  }

  /** Leaves no copy of what was read from an owner's repositories. */
  private forget(owner: string): void {
    for (const copies of [this.pages, this.badges, this.ownerList]) copies.forget(`${owner.toLowerCase()}/`);
    for (const cache of [this.read, this.stats]) cache.clear();
  }

  private async shown<T extends object>(
    copies: LastGood<T>,
    name: string,
    part: string,
    read: (views: Views) => Promise<T | null>,
  ): Promise<Shown<T> | null> {
    try {
      return await copies.read(`${name.toLowerCase()} ${part}`, async () => {
        const views = await this.open(name);
        return views && read(views);
      });
    } catch (error) {
      if (error instanceof Unreadable) return null;
      throw error;
    }
  }

  /** Repositories are found in cached lists. Asking GitHub by name would let visitors spend a call on each guess. */
  private async listOf(owner: string): Promise<Map<string, Listed>> {
    const all = await cached(this.owners, "", async () => installationsOf(await this.installations.app()));
    const found = all.find((one) => one.owner.toLowerCase() === owner);
    if (!found) return new Map();
    const { id: installation, installedAt } = found;
    return cached(this.lists, owner, async () => {
      const listed = await repositoriesOf(await this.installations.apiOf(installation, `${installation}`, "view"));
      // No webhook tells the App that a repository was made private.
      for (const { name, isPrivate } of listed) {
        if (!isPrivate) this.listedAsPublic.add(name);
        else if (this.listedAsPublic.delete(name)) this.forget(owner);
      }
      return new Map(listed.map((one) => [one.name.toLowerCase(), { ...one, installation, installedAt }]));
    });
  }

  private async open(fullName: string): Promise<Views | null> {
    const wanted = fullName.toLowerCase();
    const listed = (await this.listOf(wanted.split("/")[0] ?? "")).get(wanted);
    if (!listed) return null;
    const known = cached(this.read, listed.name, (): Known => ({ pulls: new OpenPulls() }));
    known.views ??= this.load(listed, known.pulls);
    return listed.isPrivate ? known.views.catch(() => Promise.reject(new Unreadable())) : known.views;
  }

  private async load({ installation, installedAt, name }: Listed, pulls: OpenPulls): Promise<Views | null> {
    const host = await this.installations.hostOf(installation, name, "view");
    const api = await this.installations.apiOf(installation, name, "view");
    const { appId } = await this.installations.identify();
    return openViews(readOnly(host), {
      pulls: () => pulls.read((only) => postedPulls(api, appId, only)),
      stats: (context) =>
        cached(this.stats, name, () =>
          readStats(context, TIMELINE_DAYS, STATS.pulls).catch(() => {
            this.stats.set(name, Promise.resolve(null), { ttl: 5 * FRESH_MS });
            return null;
          }),
        ),
      watchedSince: async (commit) => {
        const changed = (await settingsChangedAt(api, commit)) ?? host.now().toISOString();
        return installedAt > changed ? installedAt : changed;
      },
    });
  }
}
