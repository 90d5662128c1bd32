import { Failure } from "../../../base/failure.js";

/** An escape, a comment, or a quoted string, as `sh` reads them. */
const NOT_A_WORD = String.raw`\\.|(?<!\S)#[^\n]*|'[^']*'|"(?:\\.|[^"\\])*"`;

/**
 * Replaces `{name}` with `"$@"`, so that values are passed as arguments and never parsed by the shell. Inside a longer
 * quoted string they would be lost or joined, and a test command could pass without running anything, so that is
 * refused.
 */
export function withArguments(command: string, name: "files" | "message"): string {
  const placeholder = `{${name}}`;
  return command.replace(new RegExp(String.raw`${NOT_A_WORD}|\{${name}\}`, "gs"), (token) => {
    if (!token.includes(placeholder) || token.startsWith("#")) return token;
    if (token === placeholder || token.slice(1, -1) === placeholder) return '"$@"';
    if (token.startsWith('"$(')) return `"${withArguments(token.slice(1, -1), name)}"`;
    if (name === "message" && token.startsWith('"')) return token.replaceAll(placeholder, () => "$*");
    const message = `${placeholder} is inside a quoted string in the command "${command}", where it cannot be passed safely`;
    throw new Failure("no-command", message, `write ${placeholder} outside the quotes, with a space on each side`);
  });
}
