import type { Stamp } from "../../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Comment } from "../ports/threads.js";
import type { PullCase } from "../pull/pull-case.js";
import type { Site } from "../site.js";

/** The conversation of a pull request or an issue. */
export interface Conversation {
  site: Site;
  thread: number;
  /** Null on an issue. */
  subject: PullCase | null;
  comments(): Promise<Comment[]>;
}

/** Where a command was given, and by whom. */
export interface CommandScene extends Conversation {
  ledger: Ledger;
  stamp: Stamp;
  /** Why the account speaks neither as a seat nor as a person. */
  doubt: string | null;
}
