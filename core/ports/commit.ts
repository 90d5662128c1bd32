export interface Commit {
  hash: string;
  message: string;
  authorEmail: string;
  committerEmail?: string | undefined;
  parentCount: number;
}

/** The committer of commits that GitHub creates and signs itself. */
export const GITHUB_ITSELF = "web-flow";

/** A commit with the accounts that GitHub links to it. Logins are lower-cased. */
export interface HostedCommit extends Commit {
  /** The account that the author's address belongs to. Anyone can type any address. */
  authorLogin: string | null;
  authorId?: number | undefined;
  /** The committer, when GitHub verified the commit's cryptographic signature. */
  verifiedBy: string | null;
}
