import { nearest } from "../base/documents/explain.js";
import { Refusal } from "../base/failure.js";
import { clipped } from "../base/strings.js";
import type { ReviewCommand } from "../gates/review/rules/command-events.js";
import { GATES, type Gate } from "../verdict/verdict.js";
import type { CommandLine } from "./parsing/command-lines.js";
import { readFindingLine, readReviewFences, type Source, titlesIn } from "./parsing/findings.js";
import { Words } from "./parsing/words.js";

export type MarkerCommand =
  | { name: "red"; branch: string; reason: string }
  | { name: "claim"; marker: string }
  | { name: "fix"; marker: string; sha: string }
  | { name: "clear"; marker: string; reason: string };

export type Waive = { name: "waive"; gate: Gate; sha: string; reason: string };

export type Sign = { name: "sign"; sha: string | null };

export type Command =
  | { name: "recheck" }
  | { name: "help" }
  | { name: "repair" }
  | Sign
  | Waive
  | MarkerCommand
  | ReviewCommand
  /** `meant` is the command's name, where that much was understood. */
  | { name: "invalid"; meant: string; why: string };

interface Entry {
  usage: string;
  does: string;
  who: string;
  read(words: Words, line: CommandLine, comment: Source): Command;
}

const ANYONE = "anyone with write access";
const CLOSERS = "an owner, the finder, or a seat of a lab that wrote none of the change";

const readClose = (words: Words): Command => ({
  name: "close",
  findings: words.maybe(/^all$/i) ? "all" : words.findings(),
  sha: words.optionalSha(),
  reason: words.reason(),
});

const onFindings =
  (name: "reopen" | "accept" | "decline"): Entry["read"] =>
  (words) => ({ name, findings: words.findings(), reason: words.reason() });

/** Every command. Parsing, `help` and the manual all come from here. */
export const COMMENT_COMMANDS: readonly Entry[] = [
  {
    usage: "recheck",
    does: "Judges the pull request again.",
    who: `${ANYONE}, and the opener`,
    read: () => ({ name: "recheck" }),
  },
  { usage: "help", does: "Lists the commands.", who: `${ANYONE}, and the opener`, read: () => ({ name: "help" }) },
  {
    usage: "sign [<sha>]",
    does: "Takes authorship of the body, if it is unsigned, and of the unsigned commits up to this one.",
    who: "a seat or a person",
    // Only a hash can follow, so a mistyped one is refused and never taken to mean the head.
    read: (words) => ({ name: "sign", sha: words.isEmpty() ? null : words.sha() }),
  },
  {
    usage: "waive <gate> <sha> <reason>",
    does: "Lets this change pass one gate; the red-marker gate only while it is undecided.",
    who: "an owner",
    read: (words) => ({ name: "waive", gate: readGate(words), sha: words.sha(), reason: words.reason() }),
  },
  {
    usage: "red <branch> <reason>",
    does: "Raises a marker on a branch.",
    who: ANYONE,
    read: (words) => ({ name: "red", branch: words.next(/^[^~^:?*[\\]{1,255}$/, "a branch"), reason: words.reason() }),
  },
  {
    usage: "claim <R1>",
    does: "Tells others that you are repairing it.",
    who: ANYONE,
    read: (words) => ({ name: "claim", marker: words.marker() }),
  },
  {
    usage: "fix <R1> <sha>",
    does: "Lets the pull request with this head pass every marker now open on that branch.",
    who: "an owner or the lead",
    read: (words) => ({ name: "fix", marker: words.marker(), sha: words.sha() }),
  },
  {
    usage: "clear <R1> <reason>",
    does: "Lifts a marker. Given findings, it means close.",
    who: "an owner or the lead",
    read: (words) =>
      words.startsWithFinding() ? readClose(words) : { name: "clear", marker: words.marker(), reason: words.reason() },
  },
  {
    usage: "review <sha>",
    does: "Records a review, with the findings in a fenced YAML or JSON list below it, if any.",
    who: "a seat or a person",
    read: (words, line, comment) => ({
      name: "review",
      sha: words.sha(),
      inputs: readReviewFences(line.fences, comment),
    }),
  },
  {
    usage: "finding [blocking|advisory] [tags] <title>",
    does: "Records one finding.",
    who: "a seat or a person",
    read: (words) => ({ name: "finding", claim: readFindingLine(words) }),
  },
  {
    usage: "close <F1…|all> [<sha>] <reason>",
    does: "Closes findings, for this change only.",
    who: CLOSERS,
    read: readClose,
  },
  { usage: "reopen <F1…> <reason>", does: "Takes a closure back.", who: CLOSERS, read: onFindings("reopen") },
  {
    usage: "accept <F1…> <reason>",
    does: "Passes over open findings, for later pushes too.",
    who: "an owner, or a seat under accept-with-finding that is not an author",
    read: onFindings("accept"),
  },
  {
    usage: "decline <F1…> <reason>",
    does: "Leaves findings open, and hands them to an owner.",
    who: "an author",
    read: onFindings("decline"),
  },
  {
    usage: "repair",
    does: "Quarantines damaged ledger lines, or restores the deleted ledger branch.",
    who: "an owner",
    read: () => ({ name: "repair" }),
  },
];

const nameOf = ({ usage }: Entry): string => usage.split(" ")[0] ?? "";

export function readCommand(line: CommandLine, comment: Source): Command {
  const words = new Words(line.text);
  const typed = words.maybe(/./)?.toLowerCase() ?? "help";
  const entry = COMMENT_COMMANDS.find((known) => nameOf(known) === typed);
  if (!entry) {
    return {
      name: "invalid",
      // Findings under a misspelt command are a review that the gate has to wait for.
      meant: line.fences.some(({ content }) => titlesIn(content) > 0) ? "review" : "",
      why: `there is no command "${clipped(typed, 40)}"${nearest(typed, COMMENT_COMMANDS.map(nameOf))}`,
    };
  }
  try {
    return entry.read(words, line, comment);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return { name: "invalid", meant: typed, why: `${error.message}\nUsage: /teamgate ${entry.usage}` };
  }
}

function readGate(words: Words): Gate {
  const typed = words
    .maybe(/./)
    ?.toLowerCase()
    .replace(/^teamgate\//, "");
  const gate = GATES.find((known) => known === typed);
  if (!gate) throw new Refusal(`expected a gate: ${GATES.join(", ")}`);
  return gate;
}
