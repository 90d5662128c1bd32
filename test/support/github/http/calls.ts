import type { Actor, Json } from "../model/state.js";

export type Call = {
  who: string;
  kind: Actor["kind"];
  method: string;
  /** "GET /repos/{owner}/{repo}/pulls" */
  route: string;
  /** Decoded, and without the query. */
  path: string;
  query: Record<string, string>;
  body: Json;
  /** False for a GET and for a GraphQL query. */
  writes: boolean;
  /** 0 when the connection was reset. */
  status: number;
  /** performance.now() when it was answered. */
  at: number;
};

/** A string or pattern is looked for in "METHOD /path", in the route's name, and in the text of a GraphQL query. */
export type Match = string | RegExp | ((call: Call) => boolean);

export function matches(match: Match, call: Call) {
  if (typeof match === "function") return match(call);
  return [`${call.method} ${call.path}`, call.route, call.body?.query ?? ""].some((text) =>
    typeof match === "string" ? text.includes(match) : match.test(text),
  );
}

/** The counts leave out calls made with the App's JWT, such as fetching a token. */
export class Calls {
  /** While false, calls are only counted, so memory stays flat. */
  recording = true;
  list: Call[] = [];
  reads = 0;
  writes = 0;
  /** Primary quota used: every call but a 304, a refusal for rate, and /rate_limit. GraphQL counts in points. */
  quota = 0;
  onCall?: (call: Call) => void;

  get total() {
    return this.reads + this.writes;
  }

  add(call: Call, charged: number) {
    if (this.recording) this.list.push(call);
    if (call.kind !== "app") {
      this[call.writes ? "writes" : "reads"]++;
      this.quota += charged;
    }
    this.onCall?.(call);
  }

  matching(match: Match) {
    return this.list.filter((call) => matches(match, call));
  }

  reset() {
    Object.assign(this, { list: [], reads: 0, writes: 0, quota: 0 });
  }
}
