import { printable } from "./strings.js";

/** A plain string is Teamgate's own wording. Whatever a user could have chosen is `quoted`. */
export type Span = string | { quoted: string } | { label: string; url: string };
export type Text = readonly Span[];

export type Block =
  | { kind: "heading" | "paragraph"; text: Text }
  | { kind: "list"; items: readonly Text[] }
  | { kind: "code"; language: "sh" | "text"; code: string }
  /** Never cut to fit a size limit. If it has a `text`, Markdown shows only that until the reader unfolds it. */
  | { kind: "group"; text: Text; blocks: readonly Block[] };

/** A template tag that quotes every interpolated string, so that users' text is escaped by default. */
export function t(literals: TemplateStringsArray, ...values: readonly (string | number | Text)[]): Text {
  return literals.flatMap((literal, index): Text => {
    const value = values[index] ?? [];
    if (typeof value === "string") return [literal, { quoted: value }];
    return typeof value === "number" ? [literal, String(value)] : [literal, ...value];
  });
}

/** Marks a string as Teamgate's own wording. */
export function own(wording: string): Text {
  return [wording];
}

export function joined(items: readonly (string | Text)[], separator: string = ", "): Text {
  return items.flatMap((item, index) => t`${own(index > 0 ? separator : "")}${item}`);
}

export function plain(text: Text): string {
  return text
    .map((span) => (typeof span === "string" ? span : "quoted" in span ? oneLine(span.quoted) : span.label))
    .join("");
}

export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\u202A-\u202E\u2066-\u2069]+/gu, " ");
}

export const heading = (text: Text): Block => ({ kind: "heading", text });
export const paragraph = (text: Text): Block => ({ kind: "paragraph", text });
export const list = (items: readonly Text[]): Block => ({ kind: "list", items });
export const code = (language: "sh" | "text", lines: readonly string[]): Block => ({
  kind: "code",
  language,
  code: lines.join("\n"),
});

/** A heading over a list, or nothing when the list is empty. */
export function section(title: string, items: readonly Text[]): Block[] {
  return items.length === 0 ? [] : [heading(own(title)), list(items)];
}

/** Renders blocks as plain lines for a terminal. */
export function terminalLines(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block) => {
    if (block.kind === "group") return terminalLines(block.blocks);
    if (block.kind === "list") return block.items.map((item) => `- ${plain(item)}`);
    return block.kind === "code"
      ? printable(block.code)
          .split("\n")
          .map((line) => `    ${line}`)
      : [plain(block.text)];
  });
}
