import { Document } from "yaml";
import { counted } from "../report/words.js";
import type { ProposedSeat } from "./proposed-seats.js";
import { schemaAddress } from "./source.js";
import type { Address } from "./survey.js";

export const TEAM_PATH = ".github/team.yaml";

export interface ProposedTeam {
  seats: readonly ProposedSeat[];
  humans: readonly string[];
  leftOut: readonly Address[];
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
  return `# yaml-language-server: $schema=${schemaAddress(name)}`;
}

/** An address that was left out is there as a comment, so that listing it is one keystroke. */
function humansLines({ humans, leftOut }: ProposedTeam): string[] {
  return [
    "  # Commits from these addresses need no signature. List none that an agent commits under.",
    `  humans:${humans.length + leftOut.length === 0 ? " []" : ""}`,
    ...humans.map((address) => `    - ${inline(address)}`),
    ...leftOut.map(
      ({ address, agentCommits }) => `    # - ${inline(address)} # on ${counted(agentCommits, "commit")} by agents`,
    ),
  ];
}

export function teamText(team: ProposedTeam): string {
  const { seats, since } = team;
  const example = { name: "claude", role: "implementer", model: "Claude Opus", version: "5", vendor: "anthropic" };
  return [
    schemaComment("team"),
    "format: 1",
    "",
    "identity:",
    ...(since ? ["  # This commit and all before it need no signature.", `  since: "${since}"`] : []),
    ...humansLines(team),
    "",
    '# A seat signs a commit with the trailer "Agent: <model> <version> · <role>", or its display in place of',
    "# the first two. Its vendor is its lab: for a tool that runs others' models, put the lab of the model you use.",
    ...(seats.length === 0 ? [`# For example: - ${inline(example)}`] : []),
    `seats:${seats.length === 0 ? " []" : ""}`,
    ...seats.map((seat) => `  - ${inline(seat)}`),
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
