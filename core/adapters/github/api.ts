import { LRUCache } from "lru-cache";
import { type Client, orElse } from "./client.js";

export const PAGE = 100;

/** Values are stored as JSON, so their size is known and callers cannot mutate them. */
export type Cache = LRUCache<string, string>;

export function newCache(characters: number = 32 * 1024 * 1024): Cache {
  return new LRUCache({ maxSize: characters, sizeCalculation: (value, key) => value.length + key.length + 100 });
}

interface Answer<D> {
  data: D;
  headers: { etag?: string };
}

/** The parameters common to every call. */
export type RepoParams = {
  owner: string;
  repo: string;
  headers?: { "if-none-match"?: string };
};

/** Lets jobs that run at the same time share one call. `key` says what is read. */
export type ShareRead = <T>(key: string, read: () => Promise<T>) => Promise<T>;

/** Reads one repository cheaply: immutable data from the cache, and the rest with conditional requests. */
export class Api {
  readonly where: RepoParams;
  readonly rest: Client["rest"];
  /** Reads under way, so that two callers share one call. */
  private readonly loading = new Map<string, Promise<string>>();

  constructor(
    readonly client: Client,
    readonly name: string,
    private readonly cache: Cache,
    private readonly share: ShareRead = (_, read) => read(),
  ) {
    const [owner = "", repo = ""] = name.split("/");
    this.where = { owner, repo };
    this.rest = client.rest;
  }

  /**
   * Runs a query or a mutation, and returns its `data`. Any entry in `errors` throws a `GitHubError` with the matching
   * REST status, so `orElse` works. Octokit finds Enterprise Server's path, and reserves `query` and `url` as names.
   */
  graphql<T>(query: string, variables: Record<string, unknown> = {}): Promise<T> {
    return this.client.graphql<T>(query, variables);
  }

  /** Caches without revalidating. For data addressed by a hash, which never changes. */
  async pinned<T>(key: string, load: () => Promise<T>): Promise<T> {
    const known = this.recall<T>(key);
    if (known !== undefined) return known;
    const loading =
      this.loading.get(key) ??
      this.share(`${this.name} ${key}`, load).then((value) => JSON.stringify(this.remember(key, value)));
    this.loading.set(key, loading);
    return JSON.parse(await loading.finally(() => this.loading.delete(key)));
  }

  /** Makes a conditional request every time. A 304 costs no quota. */
  fresh<D, T>(key: string, ask: (where: RepoParams) => Promise<Answer<D>>, keep: (data: D) => T): Promise<T> {
    return this.share(`${this.name} ${key}`, async () => {
      const known = this.recall<{ etag: string; value: T }>(key);
      const answer = known
        ? await orElse([304], known, ask({ ...this.where, headers: { "if-none-match": known.etag } }))
        : await ask(this.where);
      if ("value" in answer) return answer.value;
      const value = keep(answer.data);
      if (answer.headers.etag) this.remember(key, { etag: answer.headers.etag, value });
      return value;
    });
  }

  /** `keep` must return one item for each received. Paging stops early when `enough` returns true. */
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
      // The Link header is unreliable here: a full last page still returns 304 after a new page has begun.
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
