/** Empty when there are no rows. */
export function markdownTable(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.map(cell).join(" | ")} |`;
  return rows.length === 0 ? "" : [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

/** A pipe ends a cell even inside code, and `<name>` outside code would be dropped as HTML. */
function cell(text: string): string {
  return text
    .replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found))
    .replaceAll("|", "\\|")
    .replace(/\s*\n\s*/g, " ");
}
