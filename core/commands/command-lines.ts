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

const START = /^\uFEFF? {0,3}\/teamgate(?=\s|$)/i;
/** HTML elements in which GitHub shows text as quoted or as code. */
const INERT_TAG = /<(\/?)(?:blockquote|code|pre|q|samp|tt|kbd)(?=[\s>])/gi;
const MARK = "\uE000";

const markdown = new MarkdownIt({ html: true });

/** The lines that start `/teamgate` outside quotes, code and HTML comments, as GitHub would render them. */
export function commandLines(comment: string): CommandLine[] {
  const lines = linesOf(comment.replace(/\r\n?/g, "\n").replaceAll(MARK, " "));
  // The parser gives no line numbers inside a paragraph, so each candidate carries its own through it.
  const marked = lines.map((line, index) =>
    line.replace(START, (start) => `${start.replace(/\S+$/, "")}${MARK}${index}${MARK}`),
  );
  const found: CommandLine[] = [];
  let depth = 0;
  const enter = (html: string): void => {
    for (const [, closes] of html.matchAll(INERT_TAG)) depth = Math.max(depth + (closes ? -1 : 1), 0);
  };

  for (const token of markdown.parse(marked.join("\n"), {})) {
    if (token.type.startsWith("blockquote_")) depth = Math.max(depth + token.nesting, 0);
    if (token.type === "html_block") enter(token.content);
    if (token.type === "fence" && depth === 0) {
      const content = token.content.replace(/\uE000\d+\uE000/g, "/teamgate");
      found
        .at(-1)
        ?.fences.push({ language: token.info.trim().toLowerCase(), content, line: (token.map?.[0] ?? 0) + 1 });
    }
    for (const child of token.children ?? []) {
      if (child.type === "html_inline") enter(child.content);
      const index =
        child.type === "text" && depth === 0 ? Number(/^\uE000(\d+)\uE000/.exec(child.content)?.[1]) : Number.NaN;
      // A character reference can spell the mark too, so the line itself must be a candidate, and new.
      const line =
        index >= (found.at(-1)?.line ?? 0) && token.map && index >= token.map[0] && index < token.map[1]
          ? lines[index]
          : undefined;
      if (line !== undefined && START.test(line))
        found.push({ line: index + 1, text: line.replace(START, "").trim(), fences: [] });
    }
  }
  return found;
}
