/** A finding as a bot wrote it. One that is listed in a review or a comment, with no thread, may give its place. */
export interface BotFinding {
  /** The bot's own severity, or null if none can be read. */
  level: string | null;
  title: string;
  body?: string;
  path?: string | null;
  line?: number | null;
}

export type BotStatus =
  /**
   * `commit` is a hash or its start, and null in a review, which has a commit of its own. `count` is how many findings
   * the bot says that it posted.
   */
  | { kind: "completed"; commit: string | null; count?: number }
  /** `why` is Teamgate's wording, and follows the bot's name. */
  | { kind: "not-reviewed"; why: string };

/** What a bot says in a review's body or in a comment. */
export interface BotReport {
  status?: BotStatus;
  listed?: BotFinding[];
  /** Threads that it lists as open, by the id of their first comment. */
  open?: Map<string, Pick<BotFinding, "level" | "title">>;
  /** Threads that it lists as addressed. */
  addressed?: string[];
}

/** How to read one bot. Every text has LF line ends, and comes from that bot's account. */
export interface BotFormat {
  /** Whether each review covers the whole change, and repeats the findings that still apply. */
  repeatsFindings: boolean;
  /** Reads a thread's first comment. */
  finding(text: string): BotFinding;
  /** These two are given the text without its fenced code, which can quote any marker from the pull request. */
  review(text: string): BotReport;
  comment(text: string): BotReport;
  /** Reads its check run's title and text, for a bot that gives its result there. */
  check?: { name: string; status(text: string): BotStatus };
  /** Its mark, in a finding or in a reply to one, that the finding is addressed or withdrawn. */
  closingMark?: RegExp;
  /** Shows that someone told it to resolve its threads. */
  toldToResolve?: RegExp;
}

export const NOT_REVIEWED = {
  limited: notReviewed("reached its usage limit"),
  skipped: notReviewed("skipped this change"),
  tooLarge: notReviewed("found this change too large"),
  paused: notReviewed("is paused"),
  failed: notReviewed("failed to finish its review"),
  running: notReviewed("is still reviewing"),
  notSetUp: notReviewed("is not set up to review here"),
  unknown: notReviewed("posted a review in a format that Teamgate does not know"),
};

export function notReviewed(why: string): BotStatus {
  return { kind: "not-reviewed", why };
}

export function completed(commit: string | null = null, count?: string): BotStatus {
  return { kind: "completed", commit, ...(count === undefined ? {} : { count: Number(count) }) };
}

export type Refusals = readonly [RegExp, BotStatus][];

/** The status that goes with the first pattern that matches. */
export function refusalIn(text: string, refusals: Refusals): BotStatus | undefined {
  return refusals.find(([pattern]) => pattern.test(text))?.[1];
}

/** If a list says that it is longer than what could be read, an ungraded finding stands for the rest. */
export function withUnread(listed: BotFinding[], stated: number): BotFinding[] {
  if (listed.length >= stated) return listed;
  const title = `Teamgate could read only ${listed.length} of the ${stated} findings listed in this review`;
  return [...listed, { level: null, title }];
}
