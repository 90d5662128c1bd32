import MarkdownIt from "markdown-it";

/** A fenced `console` block. */
export interface Example {
  /** The line number of the opening fence, from 1. It is also the zero-based index of the first line inside. */
  line: number;
  fence: string;
  fixture: string | null;
  /** What the page shows between the fences. */
  lines: string[];
  commands: ShownCommand[];
}

interface ShownCommand {
  /** The `$ ` line and its continuations. */
  lines: string[];
  script: string;
}

export function examplesIn(markdown: string): Example[] {
  const examples: Example[] = [];
  let declared: string | null = null;
  for (const token of new MarkdownIt({ html: true }).parse(markdown.replace(/^\uFEFF/, ""), {})) {
    if (token.type === "html_block")
      declared = /^\s*<!--\s*fixture:\s*(\S+?)\s*-->/i.exec(token.content)?.[1] ?? declared;
    if (token.type !== "fence" || !/^\s*console(\s|$)/i.test(token.info)) continue;
    const lines = token.content === "" ? [] : token.content.replace(/\n$/, "").split("\n");
    const fixture = /\sfixture=["']?([^\s"']+)/i.exec(token.info)?.[1] ?? declared;
    const line = (token.map?.[0] ?? 0) + 1;
    examples.push({ line, fence: token.markup, fixture, lines, commands: commandsIn(lines) });
  }
  return examples;
}

function commandsIn(lines: readonly string[]): ShownCommand[] {
  const commands: ShownCommand[] = [];
  let open: ShownCommand | undefined;
  for (const line of lines) {
    const prompted = /^>( |$)/.test(line);
    if (open && (prompted || open.script.endsWith("\\"))) {
      open.lines.push(line);
      open.script += `\n${prompted ? line.slice(2) : line}`;
    } else {
      open = line.startsWith("$ ") ? { lines: [line], script: line.slice(2) } : undefined;
      if (open) commands.push(open);
    }
  }
  return commands;
}

/** Replaces the contents of examples, given in page order, and keeps every other byte. */
export function withExamples(markdown: string, changes: readonly { example: Example; lines: string[] }[]): string {
  const page = markdown.split(/(?<=\n|\r(?!\n))/);
  const parts: string[][] = [];
  let kept = 0;
  for (const { example, lines } of changes) {
    const opening = page[example.line - 1] ?? "";
    const ending = /\r\n?$/.exec(opening)?.[0] ?? "\n";
    // In a list or a quote, each line carries the container's indent.
    const indent = opening
      .slice(0, opening.indexOf(example.fence))
      .replace("\uFEFF", "")
      .replace(/[^>\s]/g, " ");
    parts.push(
      page.slice(kept, example.line),
      lines.map((line) => (line ? indent + line : indent.trimEnd()) + ending),
    );
    kept = example.line + example.lines.length;
  }
  return [...parts, page.slice(kept)].flat().join("");
}
