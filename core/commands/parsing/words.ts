import { Refusal } from "../../base/failure.js";
import { millisecondsOf } from "../../policy/settings.js";
import { checkName, GATES, type Gate } from "../../verdict/verdict.js";

export const LONGEST_REASON = 1000;

export const FULL_HASH = "the commit's full hash, all 40 digits";

const FINDINGS = /^F[1-9]\d{0,8}(,F[1-9]\d{0,8})*$/i;

const AMOUNT = String.raw`\d{1,6}(\.\d{1,3})?`;
const UNIT = "(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)";
/** "for 2x" and "for two hours" are meant as durations. "for the release" begins the reason. */
const MEANS_DURATION = /^for\s+(`?[-.]?\d|<duration>|\S+\s+(minute|hour|day|week|month)s?\b)/i;

export function isFullHash(typed: string): boolean {
  return /^[0-9a-f]{40}$/.test(typed);
}

/** A refusal for a command that has only the start of a hash. */
export class ShortHash extends Refusal {
  constructor(
    readonly typed: string,
    /** What was written on each side of it. */
    readonly before: string,
    readonly after: string,
  ) {
    super(missing(FULL_HASH).message);
  }
}

/** Reads a command's arguments from left to right. Throws `Refusal` if a required one is missing or invalid. */
export class Words {
  private rest: string;

  constructor(private readonly text: string) {
    this.rest = text;
  }

  /** The next word, without the punctuation that ends it or the backticks around it, if it matches. */
  maybe(pattern: RegExp): string | null {
    const [whole = "", word = ""] = /^(\S+)\s*/.exec(this.rest) ?? [];
    const bare = word.replace(/[:;,.]$/, "").replace(/^`(.+)`$/, "$1");
    if (word === "" || !pattern.test(bare)) return null;
    this.rest = this.rest.slice(whole.length);
    return bare;
  }

  next(pattern: RegExp, wanted: string): string {
    const word = this.maybe(pattern);
    if (word === null) throw missing(wanted);
    return word;
  }

  /** The inside of a leading `[tag]`, if there is one. */
  bracketed(): string | null {
    const [whole, inside] = /^\[([^\]]*)\](?!\()\s*/.exec(this.rest) ?? [];
    this.rest = this.rest.slice(whole?.length ?? 0);
    return inside ?? null;
  }

  sha(): string {
    const sha = this.optionalSha();
    if (!sha) throw missing(FULL_HASH);
    return sha;
  }

  /** Refuses a short or mistyped hash. Read as part of the reason, it would leave the command tied to no commit. */
  optionalSha(): string | null {
    const before = this.text.slice(0, this.text.length - this.rest.length);
    const typed = this.typedSha();
    if (typed && !isFullHash(typed)) throw new ShortHash(typed, before, this.rest);
    return typed;
  }

  /** A full hash, or what was meant to be one: part of a hash, or the placeholder. Check it with `isFullHash`. */
  typedSha(): string | null {
    const typed = this.maybe(/^[0-9a-f]{40}$|^(?=.*\d)[0-9a-f]{7,}[.…]*$|^<sha>$/i);
    return typed?.toLowerCase().replace(/[.…]+$/, "") ?? null;
  }

  branch(): string {
    return this.next(/^[^~^:?*[\\]{1,255}$/, "a branch");
  }

  marker(): string {
    return this.next(/^R[1-9]\d{0,8}$/i, "a marker, such as R1").toUpperCase();
  }

  /** A leading `for 2h` or `for 2 hours`, in milliseconds. Null if the words do not begin with a duration. */
  duration(): number | null {
    if (!MEANS_DURATION.test(this.rest)) return null;
    this.maybe(/^for$/i);
    const wanted = "a duration from 1m to 365d, such as 90m, 2h or 3d";
    const only = (pattern: string): RegExp => new RegExp(`^${pattern}$`, "i");
    const typed = this.maybe(only(AMOUNT + UNIT)) ?? this.next(only(AMOUNT), wanted) + this.next(only(UNIT), wanted);
    const duration = millisecondsOf(typed);
    if (duration < millisecondsOf("1m") || duration > millisecondsOf("365d")) throw missing(wanted);
    return duration;
  }

  gate(): Gate {
    const typed = this.maybe(/./)?.toLowerCase();
    const gate = GATES.find((known) => typed === known || typed === checkName(known));
    if (!gate) throw missing(`a gate: ${GATES.join(", ")}`);
    return gate;
  }

  /** One or more finding ids, separated by spaces or commas. */
  findings(): string[] {
    const ids = new Set<string>();
    for (let word = this.maybe(FINDINGS); word !== null; word = this.maybe(FINDINGS)) {
      for (const id of word.toUpperCase().match(/F\d+/g) ?? []) ids.add(id);
    }
    if (ids.size === 0) throw missing("a finding, such as F1");
    return [...ids];
  }

  /** What is left, which may be nothing. */
  unread(): string {
    return this.rest;
  }

  remainder(wanted: string, limit: number = LONGEST_REASON): string {
    if (this.rest === "" || /^<\w+>$/.test(this.rest)) throw missing(wanted);
    if (this.rest.length > limit)
      throw new Refusal(`The text is too long: ${wanted} can have at most ${limit} characters.`);
    return this.rest;
  }

  reason(): string {
    return this.remainder("a reason");
  }
}

function missing(wanted: string): Refusal {
  return new Refusal(`The command needs ${wanted}.`);
}
