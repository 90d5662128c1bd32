import { Refusal } from "../../base/failure.js";

export const LONGEST_REASON = 1000;

export const FULL_HASH = "the commit's full hash, all 40 digits";

export function isFullHash(typed: string): boolean {
  return /^[0-9a-f]{40}$/.test(typed);
}

/** Reads a command's arguments from left to right. Throws `Refusal` if a required one is missing or invalid. */
export class Words {
  constructor(private rest: string) {}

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
    if (word === null) throw new Refusal(`The command needs ${wanted}.`);
    return word;
  }

  /** The inside of a leading `[tag]`, if there is one. */
  bracketed(): string | null {
    const [whole, inside] = /^\[([^\]]*)\](?!\()\s*/.exec(this.rest) ?? [];
    this.rest = this.rest.slice(whole?.length ?? 0);
    return inside ?? null;
  }

  sha(): string {
    return this.next(/^[0-9a-f]{40}$/i, FULL_HASH).toLowerCase();
  }

  /** Refuses a short or mistyped hash. Read as part of the reason, it would leave the command tied to no commit. */
  optionalSha(): string | null {
    const sha = this.maybe(/^[0-9a-f]{40}$/i);
    if (!sha && this.maybe(/^(?=.*\d)[0-9a-f]{7,}$|^<sha>$/i)) throw new Refusal(`The command needs ${FULL_HASH}.`);
    return sha?.toLowerCase() ?? null;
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

  /** One or more finding ids, separated by spaces or commas. */
  findings(): string[] {
    const ids = new Set<string>();
    for (let word = this.maybe(FINDINGS); word !== null; word = this.maybe(FINDINGS)) {
      for (const id of word.toUpperCase().match(/F\d+/g) ?? []) ids.add(id);
    }
    if (ids.size === 0) throw new Refusal("The command needs a finding, such as F1.");
    return [...ids];
  }

  /** What is left, which may be nothing. */
  unread(): string {
    return this.rest;
  }

  isEmpty(): boolean {
    return this.rest === "";
  }

  startsWithFinding(): boolean {
    return /^`?F\d/i.test(this.rest);
  }

  remainder(wanted: string, limit: number = LONGEST_REASON): string {
    if (this.rest === "" || /^<\w+>$/.test(this.rest)) throw new Refusal(`The command needs ${wanted}.`);
    if (this.rest.length > limit)
      throw new Refusal(`The text is too long: ${wanted} can have at most ${limit} characters.`);
    return this.rest;
  }

  reason(): string {
    return this.remainder("a reason");
  }
}

const FINDINGS = /^F[1-9]\d{0,8}(,F[1-9]\d{0,8})*$/i;
