import { dig } from "../../base/documents/conform.js";

export type Page<T> = { nodes: T[]; pageInfo: { hasNextPage: boolean; endCursor?: string | null } };

/** The nodes of this page and of all that follow it. */
export async function allNodes<T>(
  page: Page<T>,
  pageAfter: (cursor?: string | null) => Promise<Page<T>>,
): Promise<T[]> {
  const { hasNextPage, endCursor } = page.pageInfo;
  return hasNextPage ? [...page.nodes, ...(await allNodes(await pageAfter(endCursor), pageAfter))] : page.nodes;
}

/** The REST status that means the same as each type of GraphQL error. Any other error is treated as GitHub's fault. */
const STATUS_OF_TYPE: Record<string, number> = {
  FORBIDDEN: 403,
  INSUFFICIENT_SCOPES: 403,
  NOT_FOUND: 404,
  STALE_DATA: 409,
  UNPROCESSABLE: 422,
  RATE_LIMIT: 429,
  RATE_LIMITED: 429,
};

/** GraphQL refuses with status 200, even for a rate limit. This throws what a REST call would have thrown. */
export function throwGraphqlErrors({ data, headers }: { data: unknown; headers: unknown }): void {
  const error = dig(data, "errors");
  if (!Array.isArray(error) || error.length === 0) return;
  const status = STATUS_OF_TYPE[String(dig(error[0], "type"))] ?? 502;
  throw Object.assign(new Error(String(dig(error[0], "message"))), { response: { status, headers } });
}
