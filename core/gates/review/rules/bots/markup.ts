import type { BotFinding } from "./format.js";

export function withoutFences(text: string): string {
  let fence: string | null = null;
  const isKept = (line: string): boolean => {
    const [, marks, rest = ""] = /^[> \t]*(`{3,}|~{3,})(.*)/.exec(line) ?? [];
    if (fence === null) {
      if (marks && !rest.includes("```")) fence = marks;
      return fence === null;
    }
    if (marks?.startsWith(fence) && rest.trim() === "") fence = null;
    return false;
  };
  return text.split("\n").filter(isKept).join("\n");
}

/** Removes `<details>` blocks, which hold the bot's working and its advice on how to use it. */
export function withoutDetails(text: string): string {
  let depth = 0;
  const isKept = (part: string): boolean => {
    if (/^<details\b/.test(part)) depth += 1;
    else if (part === "</details>") depth = Math.max(0, depth - 1);
    else return depth === 0;
    return false;
  };
  return text
    .split(/(<details\b[^<>]{0,20}>|<\/details>)/)
    .filter(isKept)
    .join("");
}

const HTML_TAG = /<\/?(a|b|blockquote|br|code|details|div|em|h\d|img|picture|source|strong|sub|summary|sup)\b[^<>]*>/g;

/** The words of a text, without its collapsed blocks, code blocks, images, HTML and emphasis. */
export function wordsOf(text: string): string {
  const [first = "", ...commented] = withoutDetails(withoutFences(text)).split("<!--");
  return [first, ...commented.map((part) => part.slice(part.includes("-->") ? part.indexOf("-->") + 3 : 0))]
    .join("")
    .replace(/!\[[^[\]\n]*\]\([^()\n]*\)/g, "")
    .replace(HTML_TAG, "")
    .replace(/\*\*|\u200B|&nbsp;|^#{1,6} /gm, "")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}

/** A finding whose title is the first sentence of its text, unless one is given. */
export function findingIn(text: string, level: string | null | undefined, title?: string): BotFinding {
  const body = wordsOf(text);
  const [sentence = ""] = body.split(/\n|(?<=[.!?]) /, 1);
  return { level: level ?? null, title: wordsOf(title ?? "") || sentence.trim() || "(no title)", body };
}

/** Cuts a text at each match of a global pattern. Each piece runs from the end of its match to the next match. */
export function piecesOf(text: string, start: RegExp): { match: RegExpExecArray; rest: string }[] {
  return [...text.matchAll(start)].map((match, index, all) => ({
    match,
    rest: text.slice(match.index + match[0].length, all[index + 1]?.index),
  }));
}

/** The sum of the numbers that a global pattern captures. */
export function totalOf(text: string, count: RegExp): number {
  return [...text.matchAll(count)].reduce((sum, [, number]) => sum + Number(number), 0);
}

type Place = Pick<BotFinding, "path" | "line">;

export function placeOf(path: string | undefined, line: string | undefined): Place {
  return { path: path?.replaceAll("\u200B", "") || null, line: Number(line) || null };
}

/** The first `path:line` that a text gives as code. */
export function placeIn(text: string): Place {
  const [, path, line] = /`([^`\n]+):(\d+)(?:-\d+)?`/.exec(text) ?? [];
  return placeOf(path, line);
}

/** Rewords the phrases that start a bot. Some obey one even inside a code block. */
export function withoutTriggers(text: string): string {
  return text
    .replace(/(?<![a-z\d@])@+(?=(coderabbit|codex|copilot|cursor|bugbot|greptile|gemini|claude)(ai)?\b)/gi, "")
    .replace(/(?<![\w./-])\/+(?=gemini\b)/gi, "")
    .replace(/\b(bugbot|cursor)\s+(run|review)\b/gi, "$1-$2");
}
