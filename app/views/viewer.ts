import { LRUCache } from "lru-cache";
import { readOnly } from "../../core/context/host.js";
import { openViews, type Views } from "../../core/queries/views.js";
import type { Installations } from "../installations.js";
import { cachedPromise, Directory, FRESH_MS } from "./directory.js";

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
