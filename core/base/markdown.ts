import { clipped, printable } from "./strings.js";
import { type Block, oneLine, type Span, type Text } from "./text.js";

/** A check run's summary is limited to 65,535, and GitHub does not say whether that is characters or bytes. */
const LIMIT_BYTES = 60_000;
const LONGEST_QUOTE = 500;
const CUT = "\n\n_The rest does not fit here. `teamgate status` and `teamgate findings` print all of it._";

/** Renders Markdown. Past the size limit it cuts between blocks or list items, never inside a code fence. */
export function markdownOf(blocks: readonly Block[], limitBytes: number = LIMIT_BYTES): string {
  const groups = blocks.filter(({ kind }) => kind === "group").flatMap(pieces);
  let markdown = "";
  let size = Buffer.byteLength(groups.join(""));
  for (const block of blocks) {
    for (const piece of block.kind === "group" ? [] : pieces(block)) {
      size += Buffer.byteLength(piece);
      if (size > limitBytes) return `${markdown}${CUT}${groups.join("")}`.trimStart();
      markdown += piece;
    }
    if (block.kind === "group") markdown += groups.shift();
  }
  return markdown.trimStart();
}

function pieces(block: Block): string[] {
  if (block.kind === "list") return block.items.map((item, index) => `${index === 0 ? "\n" : ""}\n- ${inline(item)}`);
  if (block.kind === "code") {
    const fence = backticksFor(block.code, 3);
    return [`\n\n${fence}${block.language}\n${printable(block.code)}\n${fence}`];
  }
  const text = inline(block.text);
  if (block.kind !== "group") return [`\n\n${block.kind === "heading" ? "### " : ""}${text}`];
  const inside = block.blocks.flatMap(pieces).join("");
  return [text && inside ? `\n\n<details><summary>${text}</summary>${inside}\n\n</details>` : inside];
}

function inline(text: Text): string {
  return text.map(spanOf).join("");
}

/** Quoted text goes in a code span. Backslashes would not stop GitHub from making mentions and links of it. */
function spanOf(span: Span): string {
  if (typeof span === "string") return span;
  if ("url" in span) return `[${span.label}](<${span.url.replace(/[<>\\\s]/g, encodeURIComponent)}>)`;
  const quoted = clipped(oneLine(span.quoted), LONGEST_QUOTE).trim() || " ";
  const ticks = backticksFor(quoted, 1);
  return ticks.length === 1 ? `\`${quoted}\`` : `${ticks} ${quoted} ${ticks}`;
}

function backticksFor(content: string, least: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}
