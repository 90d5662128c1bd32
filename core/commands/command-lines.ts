import MarkdownIt from "markdown-it";
import { linesOf } from "../signatures/lines.js";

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

const START = /^ {0,3}\/teamgate(?=\s|$)/i;
/** The two ends of an HTML comment, and the elements in which GitHub shows text as quoted or as code. */
const HIDING = /<!(?=--)|-->|<(\/?)(?:blockquote|code|pre|q|samp|tt|kbd)(?=[\s>])/gi;
const MARK = "\uE000";
const MARKED = /\uE000\d+\uE000/g;

const markdown = new MarkdownIt({ html: true });

/** The lines that start `/teamgate` outside quotes, code and HTML comments, as GitHub would render them. */
export function commandLines(comment: string): CommandLine[] {
  const lines = linesOf(
    comment
      .replace(/^\uFEFF/, "")
      .replace(/\r\n?/g, "\n")
      .replaceAll(MARK, " "),
  );
  // The parser gives no line numbers inside a paragraph, so each candidate carries its own through it.
  const marked = lines.map((line, index) =>
    line.replace(START, (start) => `${start.replace(/\S+$/, "")}${MARK}${index}${MARK}`),
  );
  const found: CommandLine[] = [];
  const nesting = new Nesting();

  for (const { type, nesting: step, content, info, map, children } of markdown.parse(marked.join("\n"), {})) {
    if (type.startsWith("blockquote_")) nesting.step(step);
    if (type === "html_block") nesting.readHtml(content);
    const [from = 0, to = 0] = map ?? [];
    if (type === "fence" && nesting.isPlain) {
      const fence = { language: info.trim().toLowerCase(), content: content.replace(MARKED, "/teamgate") };
      found.at(-1)?.fences.push({ ...fence, line: from + 1 });
    }
    for (const child of children ?? []) {
      if (child.type === "html_inline") nesting.readHtml(child.content);
      if (child.type !== "text" || !nesting.isPlain) continue;
      const index = Number(/^\uE000(\d+)\uE000/.exec(child.content)?.[1]);
      // A character reference can spell the mark too, so the line itself must be a candidate, here and new.
      const line = index >= Math.max(from, found.at(-1)?.line ?? 0) && index < to ? (lines[index] ?? "") : "";
      if (START.test(line)) found.push({ line: index + 1, text: line.replace(START, "").trim(), fences: [] });
    }
  }
  return found;
}

/** Markdown hands raw HTML on as it is, so an element or a comment can open in one block and close in another. */
class Nesting {
  private depth = 0;
  private inComment = false;

  get isPlain(): boolean {
    return this.depth === 0 && !this.inComment;
  }

  step(by: number): void {
    this.depth = Math.max(this.depth + by, 0);
  }

  readHtml(html: string): void {
    for (const [found, closes] of html.matchAll(HIDING)) {
      if (closes === undefined) this.inComment = found !== "-->";
      else if (!this.inComment) this.step(closes ? -1 : 1);
    }
  }
}
