import type { InitReport } from "../../../schema/generated/reports/init.js";
import { clipped, counted, shortSha } from "../../base/strings.js";
import { AGENTS } from "../../policy/agents.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { GATES } from "../../verdict/verdict.js";
import type { Setup } from "./propose.js";
import { COMMAND_KEYS } from "./rules/gate-commands.js";
import { inline, TEAM_PATH } from "./rules/proposed-files.js";
import type { Recommendation } from "./rules/recommended.js";
import { FILL_PLACEHOLDER } from "./rules/source.js";

// This output quotes commit subjects, so it must only go to the local terminal.

const MOST_SHOWN = 10;
const DONE = { written: "wrote", proposed: "would write", kept: "kept the existing" };
const ATTRIBUTIONS = {
  any: "any (agents are recognised by their co-author lines and accounts, so nobody has to sign)",
  signature: "signature (every commit and body needs a seat's signature)",
};

type ProposedTeam = NonNullable<InitReport["team"]>;

export function describeSetup(
  report: InitReport,
  { hasWorkflow, lacksSource, askedToObserve }: Record<"hasWorkflow" | "lacksSource" | "askedToObserve", boolean>,
): string[] {
  const { files, team, attribution, agents, observed, suites, notes } = report;
  const host = hasWorkflow ? "--action" : "--app <App ID>";
  const observesAll = observed.length === GATES.length;
  const next = [
    "Next:",
    ...(lacksSource
      ? [`  - The workflows do not say where the Action is. Before you merge them, ${FILL_PLACEHOLDER}.`]
      : []),
    ...(askedToObserve && !observesAll
      ? [
          `  - Add the observe line above to ${SETTINGS_PATH}. Without it, merging these files enforces their rules at once.`,
        ]
      : []),
    "  - Read these files, correct them, and merge them into the default branch.",
    ...(team && attribution === "signature"
      ? ["  - Have agents sign: tell them to in their instructions, or run teamgate hook install."]
      : []),
    ...(report.commands
      ? ["  - Optional: to run the local gates before each push, run teamgate hook install --push."]
      : []),
    ...(observed.length > 0
      ? [
          `  - Read what the gates say on your open pull requests.${observesAll ? " Nobody is blocked." : ""}`,
          `  - To enforce a gate, take it out of policies.observe in ${SETTINGS_PATH}, and merge that.`,
        ]
      : []),
    `  - Then make the gates required checks, with an admin's token: teamgate protect ${host}`,
  ];
  return [
    ...files.map(({ path, state }) => `${DONE[state]} ${path}`),
    "",
    ...(attribution ? [`Attribution: ${ATTRIBUTIONS[attribution]}`] : []),
    ...(agents.length > 0
      ? [`Commits by agent: ${agents.map(({ name, commits }) => `${name} ${commits}`).join(", ")}`]
      : []),
    ...(team ? describeSeats(team, attribution === "signature") : []),
    ...(team && (attribution === "signature" || team.humans.length > 0) ? describeHumans(team) : []),
    `Suites: ${suites.join(", ") || "no test workflow was found, so Teamgate watches the branch's other required checks"}`,
    ...(report.commands ? ["Commands for the optional local gates:"] : []),
    ...Object.entries(report.commands ?? {}).map(([key, command]) => `  ${key}: ${command}`),
    "",
    ...describeRefusals(report),
    ...(notes.length > 0 ? [""] : []),
    ...notes.map((note) => `note: ${note}`),
    ...(files.some(({ state }) => state === "written") ? ["", ...next] : []),
  ];
}

function describeSeats({ seats }: ProposedTeam, mustSign: boolean): string[] {
  const purpose = mustSign ? "or its commits are refused" : "so that it can review";
  return [
    seats.length > 0 ? "Seats:" : `Seats: none found. Add one for each agent, ${purpose}.`,
    ...seats.map(({ name, display, role, lab }) => `  ${name}: ${display} · ${role} (${lab ?? "add its vendor"})`),
  ];
}

function describeHumans({ humans, left_out }: ProposedTeam): string[] {
  return [
    humans.length > 0 ? "Humans, who need not sign:" : "Humans: none, so every commit needs a seat's signature.",
    ...some(humans),
    ...(left_out.length > 0
      ? ["Not listed as humans, because agents' commits name them (uncomment them in the team file to list them):"]
      : []),
    ...some(left_out.map(({ address, agent_commits }) => `${address} (${counted(agent_commits, "commit")})`)),
  ];
}

function describeRefusals({ checked, refused, team }: InitReport): string[] {
  if (checked === 0) return ["There is no commit to try these rules on."];
  const reasons = new Map<string, number>();
  for (const reason of refused.flatMap((commit) => commit.reasons)) reasons.set(reason, (reasons.get(reason) ?? 0) + 1);
  return [
    `These rules would have refused ${refused.length} of the last ${counted(checked, "commit")}.`,
    ...[...reasons].map(([reason, count]) => `  ${count} × ${reason}`),
    ...some(refused.map(({ hash, subject }) => `${shortSha(hash)} ${clipped(subject, 80)}`)),
    ...(team?.since && refused.length > 0
      ? [
          `They need no repair: commits up to ${shortSha(team.since)} are not checked (identity.since in the team file).`,
        ]
      : []),
  ];
}

function some(lines: readonly string[]): string[] {
  return [
    ...lines.slice(0, MOST_SHOWN),
    ...(lines.length > MOST_SHOWN ? [`and ${lines.length - MOST_SHOWN} more`] : []),
  ].map((line) => `  ${line}`);
}

/** What the user should know or change before merging a proposal. */
export function setupNotes(setup: Setup, asked: { observe?: boolean; human?: string[] }): string[] {
  const { settings } = setup.policy;
  const isUnobserved = GATES.some((gate) => !settings.policies.observe.includes(gate));
  return [
    ...(asked.observe && isUnobserved
      ? [
          `--observe changed nothing, as ${SETTINGS_PATH} exists. Add this line under policies there: observe: ${inline(GATES)}`,
          ...(setup.unread.some((name) => name !== settings.team)
            ? ["these settings extend a shared file, so a gate can be observed only if that file observes it too"]
            : []),
        ]
      : []),
    ...teamNotes(setup, asked.human !== undefined),
    ...setup.unread.map((name) => `init works offline, so what the settings take from ${name} was not read`),
    ...(setup.policy.requiresSignatures ? attributionNotes(setup) : []),
    ...setup.linkAdvice,
  ];
}

/** The commands in the settings, as a part of the report. It is empty if there are none. */
export function commandsIn({ policy }: Setup): Pick<InitReport, "commands"> {
  const { gates } = policy.settings;
  const entries = COMMAND_KEYS.flatMap((key) => (gates[key] ? [[key, gates[key]]] : []));
  return entries.length > 0 ? { commands: Object.fromEntries(entries) } : {};
}

/** Existing settings are never rewritten, so the user has to add the commands that were found. */
export function gatesNotes(setup: Setup, found: readonly Recommendation[]): string[] {
  if (found.length === 0 || commandsIn(setup).commands) return [];
  const block = inline(Object.fromEntries(found.map(({ key, value }) => [key, value])));
  return [`to use the optional local gates, add this to ${SETTINGS_PATH}: gates: ${block}`];
}

function teamNotes({ team, policy, unread }: Setup, namedHumans: boolean): string[] {
  const proposesNone = `so none is proposed${namedHumans ? " and --human adds nobody" : ""}`;
  if (team && unread.length > 0)
    return [`if the settings that you extend name a team, delete ${TEAM_PATH}, which would take its place`];
  if (team) return [`if you only want merges stopped while the default branch is red, you can delete ${TEAM_PATH}`];
  if (policy.requiresSignatures) return [`there is a team file already, ${proposesNone}`];
  if (policy.settings.team) return [`the team file is that of ${policy.settings.team}, ${proposesNone}`];
  return [
    "with no team file, red markers and forbidden text are still checked, nobody has to sign, and only people review",
  ];
}

function attributionNotes({ team, policy: { settings }, suited, sharedLogins }: Setup): string[] {
  if (settings.attribution === "signature")
    return suited === "any"
      ? [
          `agents here do not sign. To recognise them by their co-author lines and accounts, add this to ${SETTINGS_PATH}: attribution: any`,
        ]
      : [];
  const seen = sharedLogins.length > 0 ? ` Agents have committed as ${sharedLogins.join(", ")}.` : "";
  const guessed = AGENTS.filter(
    ({ runsOwnModels, vendor }) => !runsOwnModels && team?.seats.some((seat) => seat.vendor === vendor),
  );
  return [
    ...(settings.shared.length === 0
      ? [
          `if agents use a person's GitHub account, list it under shared in ${SETTINGS_PATH}, so that their comments never count as that person's.${seen}`,
        ]
      : []),
    ...(guessed.length > 0
      ? [
          `${guessed.map(({ name }) => name).join(", ")} can run any lab's model. In ${TEAM_PATH}, set each such seat's vendor to the lab of the model that you use`,
        ]
      : []),
  ];
}
