import { LRUCache } from "lru-cache";
import { type Client, orElse } from "./client.js";

export const PAGE = 100;

/** Values are stored as JSON, so their size is known and callers cannot mutate them. */
export type Cache = LRUCache<string, string>;

export function newCache(characters: number = 32 * 1024 * 1024): Cache {
  return new LRUCache({ maxSize: characters, sizeCalculation: (value, key) => value.length + key.length + 100 });
}

/** The parameters common to every call. */
export type RepoParams = { owner: string; repo: string };

/** One of Octokit's methods that reads. */
type Endpoint<Params, Data> = (
  params: NoInfer<Params> & RepoParams & { headers?: { "if-none-match"?: string } },
) => Promise<{ data: Data; headers: { etag?: string } }>;

type Paging = { per_page: number; page: number };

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

  /** Runs a query that takes `$owner` and `$repo`, and returns its `repository`. */
  async queryRepository<T>(query: string, variables: Record<string, unknown> = {}): Promise<T> {
    return (await this.graphql<{ repository: T }>(query, { ...this.where, ...variables })).repository;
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

  /**
   * Makes a conditional request every time. A 304 costs no quota. Only what `keep` returns is cached, under `name` and
   * the parameters, so each `keep` needs a name of its own.
   */
  fresh<const Params extends object, Data, T>(
    name: string,
    endpoint: Endpoint<Params, Data>,
    params: Params,
    keep: (data: Data) => T,
  ): Promise<T> {
    const key = `${name} ${JSON.stringify(params)}`;
    return this.share(`${this.name} ${key}`, async () => {
      const known = this.recall<{ etag: string; value: T }>(key);
      const asked = endpoint({ ...this.where, ...params, ...(known && { headers: { "if-none-match": known.etag } }) });
      const answer = await (known ? orElse([304], known, asked) : asked);
      if ("value" in answer) return answer.value;
      const value = keep(answer.data);
      if (answer.headers.etag) this.remember(key, { etag: answer.headers.etag, value });
      return value;
    });
  }

  /** Reads a list with `fresh`, page by page, until it ends or `enough` returns true. */
  async pages<const Params extends object, Data extends object, T>(
    name: string,
    endpoint: Endpoint<Params & Paging, Data>,
    params: Params,
    keep: (data: Data) => T[],
    enough: (page: T[], all: T[]) => boolean = () => false,
  ): Promise<T[]> {
    // The Link header is unreliable here: a full last page still returns 304 after a new page has begun.
    const keepPage = (data: Data): { items: T[]; isFull: boolean } => ({
      items: keep(data),
      isFull: lengthOf(data) >= PAGE,
    });
    const all: T[] = [];
    for (let page = 1; ; page += 1) {
      const paged: Params & Paging = { ...params, per_page: PAGE, page };
      const { items, isFull } = await this.fresh(name, endpoint, paged, keepPage);
      all.push(...items);
      if (!isFull || enough(items, all)) return all;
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

/** Some endpoints return a list, and others an object that holds the list and its total. */
function lengthOf(data: object): number {
  return [data, ...Object.values(data)].find(Array.isArray)?.length ?? 0;
}
