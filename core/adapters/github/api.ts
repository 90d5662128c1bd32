import { LRUCache } from "lru-cache";
import { type Client, orElse } from "./client.js";

export const PAGE = 100;

/** Values are JSON, so their size is known and no caller can alter another's. */
export type Cache = LRUCache<string, string>;

export function newCache(characters: number = 32 * 1024 * 1024): Cache {
  return new LRUCache({ maxSize: characters, sizeCalculation: (value, key) => value.length + key.length + 100 });
}

interface Answer<D> {
  data: D;
  headers: { etag?: string };
}

/** What every call's parameters start with. */
export type RepoParams = {
  owner: string;
  repo: string;
  headers?: { "if-none-match"?: string };
};

/** Reads one repository within the API budget: by hash from the cache, and all else conditionally. */
export class Api {
  readonly where: RepoParams;
  readonly rest: Client["rest"];

  constructor(
    readonly client: Client,
    readonly name: string,
    private readonly cache: Cache,
  ) {
    const [owner = "", repo = ""] = name.split("/");
    this.where = { owner, repo };
    this.rest = client.rest;
  }

  /** For what a hash names, and so can never change. */
  async pinned<T>(key: string, load: () => Promise<T>): Promise<T> {
    const known = this.recall<T>(key);
    return known === undefined ? this.remember(key, await load()) : known;
  }

  /** Asks every time. An unchanged answer costs no quota. */
  async fresh<D, T>(key: string, ask: (where: RepoParams) => Promise<Answer<D>>, keep: (data: D) => T): Promise<T> {
    const known = this.recall<{ etag: string; value: T }>(key);
    const answer = known
      ? await orElse([304], known, ask({ ...this.where, headers: { "if-none-match": known.etag } }))
      : await ask(this.where);
    if ("value" in answer) return answer.value;
    const value = keep(answer.data);
    if (answer.headers.etag) this.remember(key, { etag: answer.headers.etag, value });
    return value;
  }

  /** `keep` must give one item for each received. `enough` may stop after any page. */
  async pages<D, T>(
    key: string,
    ask: (where: RepoParams & { per_page: number; page: number }) => Promise<Answer<D>>,
    keep: (data: D) => T[],
    enough: (page: T[]) => boolean = () => false,
  ): Promise<T[]> {
    const items: T[] = [];
    for (let page = 1; ; page += 1) {
      const got = await this.fresh(`${key} ${page}`, (where) => ask({ ...where, per_page: PAGE, page }), keep);
      items.push(...got);
      // The Link header will not do: a full last page is "unchanged" after another has begun.
      if (got.length < PAGE || enough(got)) return items;
    }
  }

  recall<T>(key: string): T | undefined {
    const json = this.cache.get(`${this.name} ${key}`);
    return json === undefined ? undefined : JSON.parse(json);
  }

  remember<T>(key: string, value: T): T {
    this.cache.set(`${this.name} ${key}`, JSON.stringify(value));
    return value;
  }
}
