import { Document } from "yaml";
import { dig } from "../../../base/documents/conform.js";
import { counted } from "../../../base/strings.js";
import type { Settings } from "../../../policy/settings.js";
import { GATES } from "../../../verdict/verdict.js";
import type { ExistingProject } from "../read-project.js";
import { gatesFor } from "./gate-commands.js";
import type { Address } from "./history-summary.js";
import type { ProposedSeat } from "./proposed-seats.js";
import { COMMENTS, RECOMMENDED_GATES, RECOMMENDED_POLICIES } from "./recommended.js";
import { schemaComment } from "./source.js";
import { suitesAmong, watchedAmong } from "./suites.js";

export const TEAM_PATH = ".github/team.yaml";

export interface ProposedTeam {
  seats: readonly ProposedSeat[];
  humans: string[];
  leftOut: Address[];
  /** Null in a repository with no commit. */
  since: string | null;
  attribution: Settings["attribution"];
}

/** Its comment is on the same line, so that deleting the line leaves no false comment. */
const OBSERVE = `  observe: ${inline(GATES)} # These only report, and block nobody. Take one out to enforce it.`;
const NO_SUITES = "# suites: [CI]   # Without this, Teamgate watches the branch's other required checks.";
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

export function teamText(team: ProposedTeam): string {
  return [schemaComment("team"), "format: 1", "", ...identityLines(team), ...seatLines(team), ""].join("\n");
}

function* identityLines({ since, humans, leftOut, attribution }: ProposedTeam): Iterable<string> {
  const listsHumans = attribution === "signature" || humans.length > 0;
  if (!since && !listsHumans) return;
  yield "identity:";
  if (since) yield `  # This commit and all before it are not checked.\n  since: "${since}"`;
  if (listsHumans) {
    yield "  # Commits from these addresses need no signature. List none that an agent commits under.";
    yield `  humans:${humans.length + leftOut.length === 0 ? " []" : ""}`;
  }
  for (const address of humans) yield `    - ${inline(address)}`;
  // These are comments, so that the user can uncomment them.
  for (const { address, agent_commits } of leftOut)
    yield `    # - ${inline(address)} # on ${counted(agent_commits, "commit")} by agents`;
  yield "";
}

function* seatLines({ seats, attribution }: ProposedTeam): Iterable<string> {
  const example = { name: "claude", role: "implementer", model: "Claude Opus", version: "5", vendor: "anthropic" };
  yield attribution === "any"
    ? "# A seat is a model in a role. It counts as an author of every commit that names the agent in its cli."
    : '# A seat signs with the trailer "Agent: <model> <version> · <role>". A display replaces the model and version.';
  yield "# Its vendor is its lab: for a tool that runs others' models, put the lab of the model you use.";
  yield seats.length > 0 ? "seats:" : `# For example: - ${inline(example)}\nseats: []`;
  for (const seat of seats) yield `  - ${inline(seat)}`;
}

/** `attribution` is null with no team file, where nothing is attributed. */
export function settingsText(
  { workflows, branch, history, files }: ExistingProject,
  attribution: Settings["attribution"] | null,
  observe: boolean = false,
): string {
  const [suites, watch] = [suitesAmong(workflows, branch), watchedAmong(workflows, branch)];
  const shared = history.sharedLogins();
  const parts = [
    schemaComment("settings"),
    attribution && `# ${ATTRIBUTION_COMMENTS[attribution]}\nattribution: ${attribution}`,
    `# When one of these fails on the default branch, it is marked red. Once red-marker is required, that stops merges.
${suites.length > 0 ? `suites: ${inline(suites)}` : NO_SUITES}`,
    watch.length > 0 &&
      `# When one of these fails, an issue is opened, and no merge is stopped.\nwatch: ${inline(watch)}`,
    "# The accounts and teams to mention when a person must act.\n# notify: [your-login]",
    `# List each person's account that agents also use, so that an agent's comment is never taken for an owner's.
# shared: ${inline(shared.length > 0 ? shared : ["your-login"])}`,
    `# Refuses links to any agent's conversations. Most hosted agents put one in every pull request.
# forbid: [agent-links]`,
    ["policies:", ...(observe ? [OBSERVE] : []), ...settingLines(RECOMMENDED_POLICIES)].join("\n"),
    ["gates:", ...settingLines({ ...RECOMMENDED_GATES, ...gatesFor(files) })].join("\n"),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}

function settingLines(values: object): string[] {
  return Object.entries(values).map(([key, value]) => `  # ${dig(COMMENTS, key)}\n  ${key}: ${inline(value)}`);
}
