import MarkdownIt from "markdown-it";
import { Html, html } from "../../base/html.js";
import { printable } from "../../base/strings.js";
import type { Verdict } from "../../verdict/verdict.js";

const REASONS_SHOWN = 5;
const LONGEST_FOLDED = 8000;
/** How a check begins what it folds away. */
const FOLD = /^<details><summary>(.*)<\/summary>$/m;
const markdown = new MarkdownIt().disable("image");

/** A heading, paragraph, list or code fence of a check's summary. */
type Block = { type: string; lines: string[] };

/** The check's own words: its first list, which gives the reasons, and the next step. The rest is folded. */
export function excerptOf(summary: string, verdict: Verdict): Html {
  // The first block repeats the title. An observed gate's second says that nothing is blocked, as the page already does.
  const skipped = verdict.wouldBe ? 2 : 1;
  const unfolded = blocksIn(summary.split(FOLD)[0] ?? "").slice(skipped);
  const excerpt = drawn([...reasonsIn(unfolded), ...stepsIn(unfolded, verdict)]);
  // The page draws no HTML from a check, so its fold becomes a heading.
  const whole = blocksIn(summary.replace(FOLD, "### $1").replace(/\n<\/details>$/, "")).slice(1);
  if (summary.length > LONGEST_FOLDED || whole.length === 0) return excerpt;
  const label = whole.some(isFence) ? "The whole check, with every command" : "The whole check";
  return html`${excerpt}<details><summary>${label}</summary>${drawn(whole)}</details>`;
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

function blocksIn(text: string): Block[] {
  const lines = printable(text).split("\n");
  return markdown
    .parse(lines.join("\n"), {})
    .flatMap(({ level, map, type }) => (level === 0 && map ? { type, lines: lines.slice(...map) } : []));
}

function drawn(blocks: readonly Block[]): Html {
  return new Html(markdown.render(blocks.map(({ lines }) => lines.join("\n")).join("\n\n")));
}
