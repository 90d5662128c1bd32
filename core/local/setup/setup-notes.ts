import { AGENTS } from "../../policy/agents.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { GATES } from "../../verdict/verdict.js";
import type { Setup } from "./propose-setup.js";
import { inline, TEAM_PATH } from "./rules/proposed-files.js";

/** What the user should know or change before merging a proposal. */
export function setupNotes(setup: Setup, asked: { observe?: boolean; human?: string[] }): string[] {
  const { settings } = setup.policy;
  const isUnobserved = GATES.some((gate) => !settings.policies.observe.includes(gate));
  return [
    ...(asked.observe && isUnobserved
      ? [
          `--observe changed nothing, as ${SETTINGS_PATH} exists. Add this under its policies: observe: ${inline(GATES)}`,
        ]
      : []),
    ...teamNotes(setup, asked.human !== undefined),
    ...setup.unread.map((name) => `init works offline, so what the settings take from ${name} was not read`),
    ...(setup.policy.requiresSignatures ? attributionNotes(setup) : []),
    ...setup.linkAdvice,
  ];
}

function teamNotes({ team, policy, unread }: Setup, namedHumans: boolean): string[] {
  const proposesNone = `so none is proposed${namedHumans ? " and --human adds nobody" : ""}`;
  if (team && unread.length > 0)
    return [`if the settings that you extend name a team, delete ${TEAM_PATH}, which would take its place`];
  if (team) return [`for red markers alone, leave out ${TEAM_PATH}: Teamgate works without it (init --no-team)`];
  if (policy.requiresSignatures) return [`there is a team file already, ${proposesNone}`];
  if (policy.settings.team) return [`the team file is that of ${policy.settings.team}, ${proposesNone}`];
  return [
    "with no team file, red markers and forbidden text are still checked, nobody has to sign, and only people review",
  ];
}

function attributionNotes({ team, policy: { settings }, suited, sharedLogins }: Setup): string[] {
  if (settings.attribution === "signature")
    return suited === "any"
      ? [`agents here do not sign. To go by their own marks, add this to ${SETTINGS_PATH}: attribution: any`]
      : [];
  const seen = sharedLogins.length > 0 ? ` Agents have committed as ${sharedLogins.join(", ")}.` : "";
  const guessed = AGENTS.filter(
    ({ runsOwnModels, vendor }) => !runsOwnModels && team?.seats.some((seat) => seat.vendor === vendor),
  );
  return [
    ...(settings.shared.length === 0
      ? [`some agents leave no mark, so list under shared in ${SETTINGS_PATH} each account that they use.${seen}`]
      : []),
    ...(guessed.length > 0
      ? [`set the vendor of ${guessed.map(({ name }) => name).join(", ")} to the lab of the model you run there`]
      : []),
  ];
}
