import MarkdownIt, { type Token } from "markdown-it";

export type Section = "capture" | "constructed" | "not-produced";

/** A name that starts a list item, table row or subheading under a Captured, Constructed or Not produced heading. */
interface Listing {
  section: Section;
  line: number;
  name: string;
  /** True if the name is in code or a link, and so is certainly meant as a file name. */
  marked: boolean;
  reason: string;
}

interface Heading {
  level: number;
  section: Section | undefined;
}

const SECTIONS: readonly [Section, RegExp][] = [
  ["not-produced", /^not[ -]produced\b/i],
  ["constructed", /^constructed\b/i],
  ["capture", /^(real )?capture[ds]?\b/i],
];

export function readmeListings(readme: string): Listing[] {
  const tokens = new MarkdownIt({ html: true }).parse(readme, {});
  const listings: Listing[] = [];
  let headings: Heading[] = [];
  const list = (at: Token, cells: Token[]): void => {
    const section = sectionUnder(headings);
    if (!section || !cells[0]) return;
    for (const entry of entriesOf(cells)) listings.push({ section, line: (at.map?.[0] ?? 0) + 1, ...entry });
  };
  for (const [index, token] of tokens.entries()) {
    const next = tokens[index + 1];
    if (token.type === "heading_open" && next) {
      const level = Number(token.tag.slice(1));
      // A page title such as "Captures" must not mark every section below it as captured.
      headings = headings.filter((above) => above.level < level && (above.level > 1 || above.section !== "capture"));
      const section = SECTIONS.find(([, words]) => words.test(textOf(next.children ?? [])))?.[0];
      if (!section && next.children?.[0]?.type === "code_inline") list(token, [next]);
      headings.push({ level, section });
    } else if (token.type === "list_item_open" && token.level === 1 && next?.type === "paragraph_open") {
      list(token, tokens.slice(index + 2, index + 3));
    } else if (token.type === "tr_open" && next?.type === "td_open") {
      list(token, cellsAfter(tokens, index));
    }
  }
  return listings;
}

/** Under nested headings, Not produced wins over Constructed, which wins over Captured. */
function sectionUnder(headings: readonly Heading[]): Section | undefined {
  return SECTIONS.find(([section]) => headings.some((heading) => heading.section === section))?.[0];
}

function cellsAfter(tokens: readonly Token[], row: number): Token[] {
  let end = row;
  while (end < tokens.length && tokens[end]?.type !== "tr_close") end += 1;
  return tokens.slice(row, end).filter(({ type }) => type === "inline");
}

function entriesOf([first, ...others]: readonly Token[]): Omit<Listing, "section" | "line">[] {
  const parts = first?.children ?? [];
  const names: string[] = [];
  let used = 0;
  for (const { type, content } of parts) {
    if (type === "code_inline" || parts[used - 1]?.type === "link_open") names.push(content);
    else if (!/^(, ?|,? and )?$/.test(content)) break;
    used += 1;
  }
  const rest = [textOf(parts.slice(used)), ...others.map((cell) => textOf(cell.children ?? []))].join(": ");
  const marked = names.length > 0;
  const plain = marked ? "" : (rest.split(/:| [-–—(]/, 1)[0] ?? "");
  const reason = rest.slice(plain.length).replace(/^[\s:–—-]+/, "");
  return (marked ? names : [plain.trim()]).map((name) => ({ name, marked, reason }));
}

function textOf(parts: readonly Token[]): string {
  return parts.map(({ type, content }) => (type === "softbreak" ? " " : content)).join("");
}
