import type { Stamp } from "../../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import type { PullCase } from "../pull/pull-case.js";
import type { Site } from "../site.js";

/** Where a command was given, and by whom. */
export interface CommandScene {
  site: Site;
  ledger: Ledger;
  thread: number;
  /** Null on an issue. */
  subject: PullCase | null;
  stamp: Stamp;
  /** Why the account speaks neither as a seat nor as a person. */
  doubt: string | null;
}
