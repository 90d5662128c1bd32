import { counted } from "../../base/strings.js";
import { AGENTS } from "../../policy/agents.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { isObserved } from "../../verdict/observed.js";
import { GATES } from "../../verdict/verdict.js";
import type { InitOptions, Proposal } from "./propose.js";
import type { ExistingProject } from "./read-project.js";
import { commandsIn, gatesFor } from "./rules/gate-commands.js";
import { linkAdvice } from "./rules/link-advice.js";
import { inline, TEAM_PATH } from "./rules/proposed-files.js";
import { suggestedBots } from "./rules/review-bots.js";

/** What the user should know or change before merging a proposal. */
export function* notesOn(project: ExistingProject, proposal: Proposal, options: InitOptions): Iterable<string> {
  const { files, history, unread, ownAddress, laterCommits } = project;
  const { policy, team } = proposal;
  const { settings } = policy;
  for (const path of project.unreadableWorkflows)
    yield `${path} cannot be read as a workflow, so it is not among the suites`;
  if (options.observe && GATES.some((gate) => !isObserved(policy, gate))) {
    yield `--observe changed nothing, as ${SETTINGS_PATH} exists. Add this line under policies there: observe: ${inline(GATES)}`;
    if (unread.some((name) => name !== settings.team))
      yield "these settings extend a shared file, so a gate can be observed only if that file observes it too";
  }
  yield teamNote(project, proposal, options);
  for (const name of unread) yield `init works offline, so what the settings take from ${name} was not read`;
  if (policy.requiresSignatures) yield* attributionNotes(project, proposal);
  yield* linkAdvice(history.recent, policy.patterns);
  // Existing settings are never rewritten, so the user has to add the commands that were found.
  const gates = gatesFor(files);
  if (gates && !commandsIn(settings))
    yield `to use the optional local gates, add this to ${SETTINGS_PATH}: gates: ${inline(gates)}`;
  yield* suggestedBots(files, history.recent, policy);
  if (team?.attribution === "signature" && ownAddress && !policy.team.humans.has(ownAddress))
    yield `your own address, ${ownAddress}, is not under humans, so your commits need a signature. If no agent commits under it, add it to identity.humans in the team file`;
  if (team && laterCommits > 0)
    yield `the rules start where this branch left the default branch, so they apply to this branch's ${counted(laterCommits, "commit")}`;
}

function teamNote({ unread }: ExistingProject, { team, policy }: Proposal, { human }: InitOptions): string {
  const proposesNone = `so none is proposed${human ? " and --human adds nobody" : ""}`;
  if (team && unread.length > 0)
    return `if the settings that you extend name a team, delete ${TEAM_PATH}, which would take its place`;
  if (team) return `if you only want merges stopped while the default branch is red, you can delete ${TEAM_PATH}`;
  if (policy.requiresSignatures) return `there is a team file already, ${proposesNone}`;
  if (policy.settings.team) return `the team file is that of ${policy.settings.team}, ${proposesNone}`;
  return "with no team file, red markers and forbidden text are still checked, nobody has to sign, and only people review";
}

function* attributionNotes({ history }: ExistingProject, { team, policy: { settings } }: Proposal): Iterable<string> {
  if (settings.attribution === "signature") {
    if (history.suitedAttribution() === "any")
      yield `agents here do not sign. To recognise them by their co-author lines and accounts, add this to ${SETTINGS_PATH}: attribution: any`;
    return;
  }
  const logins = history.sharedLogins();
  const seen = logins.length > 0 ? ` Agents have committed as ${logins.join(", ")}.` : "";
  if (settings.shared.length === 0)
    yield `if agents use a person's GitHub account, list it under shared in ${SETTINGS_PATH}, so that their comments never count as that person's.${seen}`;
  const guessed = AGENTS.filter(
    (agent) => !agent.runsOwnModels && team?.seats.some((seat) => seat.vendor === agent.vendor),
  );
  if (guessed.length > 0)
    yield `${guessed.map(({ name }) => name).join(", ")} can run any lab's model. In ${TEAM_PATH}, set each such seat's vendor to the lab of the model that you use`;
}
