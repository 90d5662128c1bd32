import { Document } from "yaml";
import { counted } from "../../../base/strings.js";
import type { Settings } from "../../../policy/settings.js";
import { GATES } from "../../../verdict/verdict.js";
import type { Address } from "./history-summary.js";
import type { ProposedSeat } from "./proposed-seats.js";
import { RECOMMENDED, type Recommendation } from "./recommended.js";
import { schemaAddress } from "./source.js";

export const TEAM_PATH = ".github/team.yaml";

export interface ProposedTeam {
  seats: readonly ProposedSeat[];
  humans: readonly string[];
  leftOut: readonly Address[];
  /** Null in a repository with no commit. */
  since: string | null;
  attribution: Settings["attribution"];
}

export interface ProposedSettings {
  /** Null with no team file, where nothing is attributed. */
  attribution: Settings["attribution"] | null;
  suites: readonly string[];
  watch: readonly string[];
  /** Accounts that agents were seen to use. */
  shared: readonly string[];
  observe: boolean;
  gates: readonly Recommendation[];
}

const OBSERVE: Recommendation = {
  section: "policies",
  key: "observe",
  value: [...GATES],
  comment: "These gates say what they would decide, and block nobody. Take one out to enforce it.",
};

const ATTRIBUTION_COMMENTS = {
  any: "Agents are recognised by their co-author lines and accounts, so nobody has to sign.",
  signature: "Every commit and pull request body needs a seat's signature. With any, a co-author line is enough.",
};

/** A value on one line, quoted where YAML needs it. */
export function inline(value: unknown): string {
  return new Document(value, { flow: true })
    .toString({ lineWidth: 0, flowCollectionPadding: !Array.isArray(value) })
    .trim();
}

function schemaComment(name: string): string {
  return `# yaml-language-server: $schema=${schemaAddress(name)}`;
}

/** Addresses that were left out are written as comments, so that the user can uncomment them. */
function humansLines({ humans, leftOut, attribution }: ProposedTeam): string[] {
  if (attribution === "any" && humans.length === 0) return [];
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
  const { seats, since, attribution } = team;
  const identity = [
    ...(since ? ["  # This commit and all before it are not checked.", `  since: "${since}"`] : []),
    ...humansLines(team),
  ];
  const example = { name: "claude", role: "implementer", model: "Claude Opus", version: "5", vendor: "anthropic" };
  return [
    schemaComment("team"),
    "format: 1",
    "",
    ...(identity.length > 0 ? ["identity:", ...identity, ""] : []),
    ...(attribution === "any"
      ? ["# A seat is a model in a role. It counts as an author of every commit that names the agent in its cli."]
      : [
          '# A seat signs with the trailer "Agent: <model> <version> · <role>". A display replaces the model and version.',
        ]),
    "# Its vendor is its lab: for a tool that runs others' models, put the lab of the model you use.",
    ...(seats.length === 0 ? [`# For example: - ${inline(example)}`] : []),
    `seats:${seats.length === 0 ? " []" : ""}`,
    ...seats.map((seat) => `  - ${inline(seat)}`),
    "",
  ].join("\n");
}

export function settingsText({ attribution, suites, watch, shared, observe, gates }: ProposedSettings): string {
  return [
    schemaComment("settings"),
    "",
    ...(attribution ? [`# ${ATTRIBUTION_COMMENTS[attribution]}`, `attribution: ${attribution}`, ""] : []),
    "# When one of these fails on the default branch, it is marked red. Once red-marker is required, that stops merges.",
    suites.length > 0
      ? `suites: ${inline(suites)}`
      : "# suites: [CI]   # Without this, Teamgate watches the branch's other required checks.",
    "",
    ...(watch.length > 0
      ? ["# When one of these fails, an issue is opened, and no merge is stopped.", `watch: ${inline(watch)}`, ""]
      : []),
    "# The accounts and teams to mention when a person must act.",
    "# notify: [your-login]",
    "",
    "# List each person's account that agents also use, so that an agent's comment is never taken for an owner's.",
    `# shared: ${inline(shared.length > 0 ? shared : ["your-login"])}`,
    "",
    "# Refuses links to any agent's conversations. Most hosted agents put one in every pull request.",
    "# forbid: [agent-links]",
    "",
    ...sectionLines([...(observe ? [OBSERVE] : []), ...RECOMMENDED, ...gates]),
  ].join("\n");
}

function sectionLines(rows: readonly Recommendation[]): string[] {
  return [...new Set(rows.map(({ section }) => section))].flatMap((section) => [
    `${section}:`,
    ...rows
      .filter((row) => row.section === section)
      .flatMap(({ key, value, comment }) => [`  # ${comment}`, `  ${key}: ${inline(value)}`]),
    "",
  ]);
}
