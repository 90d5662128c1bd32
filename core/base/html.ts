import MarkdownIt from "markdown-it";
import { printable } from "./strings.js";
import { oneLine, type Text } from "./text.js";

const { escapeHtml } = new MarkdownIt().utils;

export class Html {
  constructor(readonly source: string) {}
}

type Part = string | number | Html | readonly Html[] | null;

/** Escapes every interpolated string, and replaces what could reorder the text around it. Attributes must be in double quotes. */
export function html(literals: TemplateStringsArray, ...parts: readonly Part[]): Html {
  const sourceOf = (part: Part = null): string =>
    [part ?? []]
      .flat()
      .map((piece) => (piece instanceof Html ? piece.source : escapeHtml(printable(String(piece)))))
      .join("");
  return new Html(literals.map((literal, index) => literal + sourceOf(parts[index])).join(""));
}

export function htmlOf(text: Text): Html[] {
  return text.map((span) =>
    typeof span === "string"
      ? html`${span}`
      : "quoted" in span
        ? html`<code>${oneLine(span.quoted)}</code>`
        : html`${span.label}`,
  );
}
