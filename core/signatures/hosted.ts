import type { Commit } from "./check.js";

/** A commit with what only GitHub knows of it. Logins are lower-cased. */
export interface HostedCommit extends Commit {
  /** The account that the author's address belongs to. Anyone can type any address. */
  authorLogin: string | null;
  /** The committer, when GitHub verified the commit's cryptographic signature. */
  verifiedBy: string | null;
}
