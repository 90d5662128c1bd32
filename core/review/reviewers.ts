import type { Account } from "../team/speaker.js";

/** One of GitHub's own reviews, in any state. */
export interface Approval {
  account: Account;
  state: string;
  commit: string | null;
  body: string;
}
