import { Document, stringify } from "yaml";
import type { ProposedSeat } from "./proposed-seats.js";

export const TEAM_PATH = ".github/team.yaml";

export interface ProposedTeam {
  seats: readonly ProposedSeat[];
  humans: readonly string[];
  /** Null in a repository with no commit. */
  since: string | null;
}

/** A value on one line, quoted where YAML needs it. */
export function inline(value: unknown): string {
  return new Document(value, { flow: true })
    .toString({ lineWidth: 0, flowCollectionPadding: !Array.isArray(value) })
    .trim();
}

function schemaComment(name: string): string {
  return `# yaml-language-server: $schema=https://unpkg.com/teamgate/schema/${name}.schema.json`;
}

function listed(key: string, items: readonly string[], indent: string): string[] {
  return [`${indent}${key}:${items.length === 0 ? " []" : ""}`, ...items.map((item) => `${indent}  - ${item}`)];
}

export function teamText({ seats, humans, since }: ProposedTeam): string {
  const example = { name: "claude", role: "implementer", model: "Claude Opus", version: "5", vendor: "anthropic" };
  return [
    schemaComment("team"),
    "format: 1",
    "",
    "identity:",
    ...(since ? ["  # This commit and all before it need no signature.", `  since: "${since}"`] : []),
    "  # Commits from these addresses need no signature. List none that an agent commits under.",
    ...listed(
      "humans",
      humans.map((address) => stringify(address, { lineWidth: 0 }).trim()),
      "  ",
    ),
    "",
    '# A seat signs a commit with the trailer "Agent: <model> <version> · <role>", or its display in place of',
    "# the first two. Its vendor is its lab.",
    ...(seats.length === 0 ? [`# For example: - ${inline(example)}`] : []),
    ...listed("seats", seats.map(inline), ""),
    "",
  ].join("\n");
}

export function settingsText(suites: readonly string[]): string {
  return [
    schemaComment("settings"),
    "",
    "# When one of these fails on the default branch, merges stop.",
    suites.length > 0
      ? `suites: ${inline(suites)}`
      : "# suites: [CI]   # Unset, they are the branch's other required checks.",
    "",
    "# Refuses links to agents' conversations in commits and pull requests.",
    "forbid: [agent-links]",
    "",
    "policies:",
    "  # Merges go on once the failed suite passes again.",
    "  red-clears: on-green",
    "",
  ].join("\n");
}
