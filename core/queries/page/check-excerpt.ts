import MarkdownIt from "markdown-it";
import { Html, html } from "../../base/html.js";
import { printable } from "../../base/strings.js";
import type { Verdict } from "../../verdict/verdict.js";

const REASONS_SHOWN = 5;
const LONGEST_FOLDED = 8000;
/** How a check begins what it folds away. */
const FOLD = /^<details><summary>(.*)<\/summary>$/;
const markdown = new MarkdownIt().disable("image");

/** A heading, paragraph, list or code fence of a check's summary. */
type Block = { type: string; lines: string[] };

/** The check's own words: its first list, which gives the reasons, and the next step. The rest is folded. */
export function excerptOf(summary: string, verdict: Verdict): Html {
  // The first block repeats the title.
  const [, ...blocks] = blocksIn(summary.replace(/\n<\/details>$/, ""));
  const foldAt = blocks.findIndex(isFold);
  // An observed gate goes on to say that nothing is blocked, as the page already does.
  const unfolded = blocks.slice(verdict.wouldBe ? 1 : 0, foldAt < 0 ? blocks.length : foldAt);
  const excerpt = drawn([...reasonsIn(unfolded), ...stepsIn(unfolded, verdict)]);
  if (summary.length > LONGEST_FOLDED || blocks.length === 0) return excerpt;
  const label = blocks.some(isFence) ? "The whole check, with every command" : "The whole check";
  return html`${excerpt}<details><summary>${label}</summary>${drawn(blocks)}</details>`;
}

/** The list keeps its heading, which says what is listed. */
function reasonsIn(blocks: readonly Block[]): Block[] {
  const at = blocks.findIndex(({ type }) => type === "bullet_list_open");
  const [before, list] = [blocks[at - 1], blocks[at]];
  if (!list) return [];
  const items = list.lines.filter(Boolean);
  const more = items.length > REASONS_SHOWN ? [`- and ${items.length - REASONS_SHOWN} more`] : [];
  const shortened = { ...list, lines: [...items.slice(0, REASONS_SHOWN), ...more] };
  return before?.type === "heading_open" ? [before, shortened] : [shortened];
}

function stepsIn(blocks: readonly Block[], { gate, needsPerson }: Verdict): Block[] {
  const steps = blocks.flatMap((block, at): Block[][] => {
    const next = blocks[at + 1];
    if (block.type !== "paragraph_open") return [];
    return [next && isFence(next) ? [block, next] : [block]];
  });
  // A review check first says where its findings stand. Its steps come later, each with a one-line command.
  const commands = gate === "review" ? steps.filter(([, fence]) => fence?.lines.length === 3) : [];
  // A person who has to decide is shown every choice.
  if (needsPerson && commands.length > 0) return commands.flat();
  return commands[0] ?? steps[0] ?? [];
}

function isFence({ type }: Block): boolean {
  return type === "fence";
}

function isFold({ lines: [first = ""] }: Block): boolean {
  return FOLD.test(first);
}

function blocksIn(text: string): Block[] {
  const lines = printable(text).split("\n");
  return markdown
    .parse(lines.join("\n"), {})
    .flatMap(({ level, map, type }) => (level === 0 && map ? { type, lines: lines.slice(...map) } : []));
}

function drawn(blocks: readonly Block[]): Html {
  // The page draws no HTML from a check, so its fold becomes a heading.
  const texts = blocks.map(({ lines }) => lines.join("\n").replace(FOLD, "### $1"));
  return new Html(markdown.render(texts.join("\n\n")));
}
