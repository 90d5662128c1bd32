import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { Octokit } from "@octokit/rest";
import { dig } from "../../base/documents/conform.js";
import { Failure, messageOf } from "../../base/failure.js";
import { throwGraphqlErrors } from "./graphql.js";
import { Meter } from "./meter.js";

/** What Probot's, the toolkit's and the plain Octokit have in common. */
export type Client = Pick<Octokit, "graphql" | "hook" | "request" | "rest">;

/** Holds no request body, so it is safe to log. */
export class GitHubError extends Failure {
  constructor(
    /** 0 when no answer came. */
    readonly status: number,
    route: string,
    reason: string,
  ) {
    super("github", `GitHub ${status ? `answered ${status} to` : "did not answer"} ${route}: ${reason}`);
  }
}

/**
 * A write's place in the App's budget. A `block` takes a pass away, or records the reason for that. A `note` is a
 * reaction, label, comment or issue. A `free` write creates nothing, so GitHub's limits on content do not count it.
 */
export type WriteKind = "block" | "result" | "note" | "free";

/** Spread this into a call's parameters. Without it, the kind follows from the route. */
export function chargedAs(write: WriteKind): { request: { write: WriteKind } } {
  return { request: { write } };
}

export interface RetryOptions {
  /** The longest wait for a rate limit. A longer one is an error. */
  longestWaitMs: number;
  /** Awaited before each write. */
  beforeWrite?(kind: WriteKind): Promise<void>;
  beforeRead?(): Promise<void>;
  /** Called with the headers of every response, including a 304. */
  onAnswer?(headers: unknown, status: number): void;
  /** Replaces a token that GitHub no longer accepts. The call is then tried once more. */
  renewToken?(): Promise<unknown>;
  /** Called after each request for a token, with its status, or 0 if no answer came. */
  onTokenAnswer?(status: number): void;
  meter?: Meter;
}

const RETRY_DELAYS_MS = [100, 500, 2500];
const REQUEST_TIMEOUT_MS = 60_000;
/** Every call of an installation waits for its token, so that request is given up sooner. */
const TOKEN_TIMEOUT_MS = 10_000;
const MAX_LIMIT_WAITS = 10;
/** Retrying these could create a duplicate. Their callers check for the first attempt before trying again. */
const NOT_REPEATABLE = /^POST .*\/(comments|issues|pulls|rulesets|rerun-failed-jobs)$/;

const NOTES = /\/(issues|comments|reactions)\b/;

/** Makes a client wait out rate limits, retry what is safe to repeat, and throw `GitHubError`. */
export function withRetries<C extends Client>(client: C, retryOptions: RetryOptions): C {
  const { meter = new Meter() } = retryOptions;
  const note = (status: number, headers: unknown): void => {
    retryOptions.onAnswer?.(headers, status);
    meter.count(status, headers);
  };
  client.hook.wrap("request", async (request, options) => {
    const route = `${options.method} ${options.url}`;
    // Token requests pass through this hook too. They count against the App, and are retried with the outer call.
    if (route.endsWith("/access_tokens")) {
      options.request = { ...options.request, signal: AbortSignal.timeout(TOKEN_TIMEOUT_MS) };
      try {
        const answer = await request(options);
        retryOptions.onTokenAnswer?.(answer.status);
        return answer;
      } catch (error) {
        retryOptions.onTokenAnswer?.(statusOf(error));
        throw error;
      }
    }
    const delays = NOT_REPEATABLE.test(route) ? [] : [...RETRY_DELAYS_MS];
    const isGraphql = /^POST \S*\/graphql$/.test(route);
    const isRead = isGraphql ? !/^\s*mutation\b/.test(String(options.query)) : options.method === "GET";
    const kind: WriteKind = options.request?.write ?? (NOTES.test(route) ? "note" : "result");
    let token: "in use" | "refused" | "renewed" = "in use";
    for (let waits = 0; ; ) {
      await (isRead ? retryOptions.beforeRead?.() : retryOptions.beforeWrite?.(kind));
      // Calling during a rate limit can get an App banned, so every client that shares the meter pauses.
      while (meter.pauseLeft(isGraphql) > 0) await sleep(meter.pauseLeft(isGraphql));
      const timeout = new AbortController();
      const timer = setTimeout(() => timeout.abort(), REQUEST_TIMEOUT_MS);
      try {
        if (token === "refused") {
          token = "renewed";
          await retryOptions.renewToken?.();
        }
        // Mutate `options`: inner hooks are bound to this object and would not see a copy.
        options.request = { ...options.request, signal: timeout.signal, parseSuccessResponseBody: false };
        const answer = await request(options);
        // Octokit's own parser is several times slower, and returns a truncated body as a string without an error.
        if (answer.data instanceof ReadableStream) answer.data = await jsonOf(answer.data);
        if (isGraphql) throwGraphqlErrors(answer);
        note(answer.status, answer.headers);
        return answer;
      } catch (error) {
        const status = statusOf(error);
        note(status, dig(error, "response", "headers"));
        if (status === 401 && token === "in use" && retryOptions.renewToken) {
          token = "refused";
          continue;
        }
        const limit = limitWait(status, error);
        if (limit !== null && (limit > retryOptions.longestWaitMs || ++waits > MAX_LIMIT_WAITS)) {
          throw new GitHubError(429, route, `the rate limit lasts another ${Math.ceil(limit / 1000)} s`);
        }
        const delay = limit ?? (status === 0 || status >= 500 ? delays.shift() : undefined);
        if (delay === undefined) throw new GitHubError(status, route, messageOf(error).slice(0, 300));
        if (limit === null) await sleep(delay);
        else meter.pause(limit, dig(error, "response", "headers"));
      } finally {
        clearTimeout(timer);
      }
    }
  });
  return client;
}

function statusOf(error: unknown): number {
  return Number(dig(error, "response", "status") ?? 0);
}

/** Replaces the syntax error, whose message would quote the body. */
function jsonOf(body: ReadableStream): Promise<unknown> {
  return json(body).catch(() => Promise.reject(new Error("the answer was cut short, or is not JSON")));
}

/** As GitHub's docs advise: use `retry-after`, else the reset time, else one minute. */
function limitWait(status: number, error: unknown): number | null {
  if (status !== 403 && status !== 429) return null;
  const header = (name: string): unknown => dig(error, "response", "headers", name);
  if (Number(header("retry-after")) >= 0) return Number(header("retry-after")) * 1000;
  if (header("x-ratelimit-remaining") === "0") {
    const now = Date.parse(String(header("date"))) || Date.now();
    return Math.max(Number(header("x-ratelimit-reset")) * 1000 - now, 0) + 1000 || 60_000;
  }
  return status === 429 || /rate limit/i.test(messageOf(error)) ? 60_000 : null;
}

export function hasStatus(error: unknown, statuses: readonly number[]): error is GitHubError {
  return error instanceof GitHubError && statuses.includes(error.status);
}

/** Returns `otherwise` if GitHub responds with one of these statuses. */
export function orElse<T, U>(statuses: readonly number[], otherwise: U, call: Promise<T>): Promise<T | U> {
  return call.catch((error: unknown) => (hasStatus(error, statuses) ? otherwise : Promise.reject(error)));
}

/** For a 404 that no listing can confirm: it is believed only when it comes twice. */
export function orMissing<T, U>(otherwise: U, ask: () => Promise<T>): Promise<T | U> {
  return ask().catch((error: unknown) => {
    if (!hasStatus(error, [404])) throw error;
    return orElse([404], otherwise, ask());
  });
}
