import type { PullContext } from "../context/pull-context.js";
import type { RepoContext } from "../context/repo-context.js";
import type { EventHeader } from "../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Comment } from "../ports/threads.js";

/** The conversation of a pull request or an issue. */
export interface Conversation {
  context: RepoContext;
  thread: number;
  /** Null on an issue. */
  pr: PullContext | null;
  comments(): Promise<Comment[]>;
}

/** Where a command was given, and by whom. */
export interface CommandContext extends Conversation {
  ledger: Ledger;
  header: EventHeader;
  /** Why the account speaks neither as a seat nor as a person. */
  whyUnidentified: string | null;
}
