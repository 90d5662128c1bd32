import MarkdownIt from "markdown-it";
import { linesOf } from "../../policy/lines.js";

export interface Fence {
  language: string;
  content: string;
  /** The line of the comment on which it opens. */
  line: number;
}

export interface CommandLine {
  /** Counted from 1. */
  line: number;
  /** What follows `/teamgate`. */
  text: string;
  /** The fenced blocks between this command and the next. */
  fences: Fence[];
}

const COMMAND_START = /^ {0,3}\/teamgate(?=\s|$)/i;
/** Matches the start or end of an HTML comment, and the tags whose text GitHub shows as a quote or as code. */
const HIDING_MARKUP = /<!(?=--)|-->|<(\/?)(?:blockquote|code|pre|q|samp|tt|kbd)(?=[\s>])/gi;
/** GitHub ignores these inside raw HTML, but the writer meant a quote or code, so what follows must not run. */
const LOOKS_LIKE_CODE_OR_QUOTE = /^\s*(`|~~~|>|<(\?|!\[|script|style|textarea))/i;
const PLACEHOLDER_EDGE = "\uE000";
const PLACEHOLDER = /\uE000\d+\uE000/g;

const blocks = new MarkdownIt({ html: true }).disable("inline");
/** Nesting is limited because each level of brackets costs another pass over the text, and anyone can comment. */
const spans = new MarkdownIt({ html: true, maxNesting: 8 });

/** The lines that start `/teamgate` outside quotes, code and HTML comments, as GitHub would render them. */
export function commandLines(comment: string): CommandLine[] {
  const lines = linesOf(
    comment
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")
      .replaceAll(PLACEHOLDER_EDGE, " "),
  );
  // markdown-it gives no line numbers inside a paragraph, so swap each `/teamgate` for a placeholder
  // with its line index.
  const marked = lines.map((line, index) =>
    line.replace(
      COMMAND_START,
      (start) => `${start.replace(/\S+$/, "")}${PLACEHOLDER_EDGE}${index}${PLACEHOLDER_EDGE}`,
    ),
  );
  const found: CommandLine[] = [];
  const nesting = new Nesting();
  const references = {};
  let [from, to] = [0, 0];
  const addIfCommand = (text: string): void => {
    const index = Number(/^\uE000(\d+)\uE000/.exec(text)?.[1]);
    // An HTML entity can fake a placeholder. So check that the line is in this block, is unused and starts a command.
    const line = index >= Math.max(from, found.at(-1)?.line ?? 0) && index < to ? (lines[index] ?? "") : "";
    if (nesting.isOutsideQuotesAndCode && COMMAND_START.test(line))
      found.push({ line: index + 1, text: line.replace(COMMAND_START, "").trim(), fences: [] });
  };

  for (const { type, nesting: step, content, info, map } of blocks.parse(marked.join("\n"), references)) {
    // Table cells have no line range, so they keep their row's.
    if (map) [from, to] = map;
    if (type.startsWith("blockquote_")) nesting.step(step);
    if (type === "fence" && nesting.isOutsideQuotesAndCode) {
      const fence = { language: info.trim().toLowerCase(), content: content.replace(PLACEHOLDER, "/teamgate") };
      found.at(-1)?.fences.push({ ...fence, line: from + 1 });
    }
    if (type === "html_block") {
      // An HTML block lasts until an empty line, so it includes a command typed under a pasted image or `</details>`.
      let isProse = true;
      for (const line of content.split("\n")) {
        isProse &&= !LOOKS_LIKE_CODE_OR_QUOTE.test(line);
        if (isProse) addIfCommand(line.trimStart());
        nesting.readHtml(`${line}\n`);
      }
    }
    if (type !== "inline" || !/[<\uE000]/.test(content)) continue;
    for (const span of spans.parseInline(content, references)[0]?.children ?? []) {
      if (span.type === "html_inline") nesting.readHtml(span.content);
      if (span.type === "text") addIfCommand(span.content);
    }
  }
  return found;
}

/**
 * Tracks open quotes, code tags and HTML comments. Raw HTML can open one in one Markdown block and close it in another.
 */
class Nesting {
  private depth = 0;
  private inComment = false;

  get isOutsideQuotesAndCode(): boolean {
    return this.depth === 0 && !this.inComment;
  }

  step(by: number): void {
    this.depth = Math.max(this.depth + by, 0);
  }

  readHtml(html: string): void {
    for (const [found, closes] of html.matchAll(HIDING_MARKUP)) {
      if (closes === undefined) this.inComment = found !== "-->";
      else if (!this.inComment) this.step(closes ? -1 : 1);
    }
  }
}
