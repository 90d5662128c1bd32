import type { Policy } from "../team/policy.js";
import type { Commit } from "./check.js";

/** The committer of what GitHub writes and signs itself. */
export const GITHUB_ITSELF = "web-flow";

/** A commit with what only GitHub knows of it. Logins are lower-cased. */
export interface HostedCommit extends Commit {
  /** The account that the author's address belongs to. Anyone can type any address. */
  authorLogin: string | null;
  /** The committer, when GitHub verified the commit's cryptographic signature. */
  verifiedBy: string | null;
}

/** Verification speaks for the committer alone, so another account's valid key must not vouch for this author. */
export function isFromUnsignedAccount({ authorLogin, verifiedBy }: HostedCommit, { settings }: Policy): boolean {
  return (
    authorLogin !== null &&
    settings.unsigned.includes(authorLogin) &&
    [authorLogin, GITHUB_ITSELF].includes(verifiedBy ?? "")
  );
}
