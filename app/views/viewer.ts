import { LRUCache } from "lru-cache";
import { installationsOf, repositoriesOf } from "../../core/adapters/github/installed.js";
import { readOnly } from "../../core/context/host.js";
import { openViews, type Views } from "../../core/queries/views.js";
import type { Installations } from "../installations.js";

/** How long a badge or page is cached, unless a webhook invalidates it. */
const FRESH_MS = 60_000;

export interface Listed {
  installation: number;
  /** owner/name, as GitHub spells it. */
  name: string;
  isPrivate: boolean;
}

/** Caches a promise, even a rejected one, so that heavy traffic or an outage causes no extra calls. */
function cachedPromise<T>(cache: LRUCache<string, Promise<T>>, key: string, load: () => Promise<T>): Promise<T> {
  const value = cache.get(key) ?? load();
  if (!cache.has(key)) cache.set(key, value);
  return value;
}

/** Finds a repository in cached lists. Asking GitHub by name would let visitors spend a call on each guess. */
class Directory {
  private readonly owners = new LRUCache<string, Promise<Map<string, number>>>({ max: 1, ttl: FRESH_MS });
  private readonly repositories = new LRUCache<string, Promise<Map<string, Listed>>>({ max: 1000, ttl: FRESH_MS });

  constructor(private readonly installations: Installations) {}

  async find(fullName: string): Promise<Listed | undefined> {
    const wanted = fullName.toLowerCase();
    const owners = await cachedPromise(this.owners, "", async () => {
      const all = await installationsOf(await this.installations.app());
      return new Map(all.map(({ owner, id }) => [owner.toLowerCase(), id]));
    });
    const installation = owners.get(wanted.split("/")[0] ?? "");
    if (!installation) return undefined;
    const repositories = await cachedPromise(this.repositories, `${installation}`, async () => {
      const all = await repositoriesOf(await this.installations.apiOf(installation, `${installation}`, "view"));
      return new Map(all.map(({ name, isPrivate }) => [name.toLowerCase(), { installation, name, isPrivate }]));
    });
    return repositories.get(wanted);
  }

  forget(): void {
    this.owners.clear();
    this.repositories.clear();
  }
}

/** Caches each repository's badges and page for a minute, or until its next webhook. */
export class Viewer {
  private readonly directory: Directory;
  private readonly views = new LRUCache<string, Promise<Views | null>>({ max: 200, ttl: FRESH_MS, ttlAutopurge: true });

  constructor(private readonly installations: Installations) {
    this.directory = new Directory(installations);
  }

  /** Null for an unknown or hidden repository. A visitor must not be able to tell which, even from an error. */
  async open(fullName: string): Promise<Views | null> {
    const listed = await this.directory.find(fullName);
    if (!listed) return null;
    const views = cachedPromise(this.views, listed.name, async () => {
      const host = await this.installations.hostOf(listed.installation, listed.name, "view");
      return openViews(readOnly(host));
    });
    return listed.isPrivate ? views.catch(() => null) : views;
  }

  noteEvent(name: string, repository: unknown): void {
    if (name.startsWith("installation")) this.directory.forget();
    if (typeof repository === "string") this.views.delete(repository);
  }
}
