import { loadOwnPolicy, usablePolicy } from "../../policy/load-policy.js";
import { type Policy, SETTINGS_PATH } from "../../policy/policy.js";
import type { ExistingProject } from "./read-project.js";
import type { Address } from "./rules/history-summary.js";
import { type ProposedTeam, settingsText, TEAM_PATH, teamText } from "./rules/proposed-files.js";
import { proposedSeats } from "./rules/proposed-seats.js";
import type { Source } from "./rules/source.js";
import { suitesAmong } from "./rules/suites.js";
import { awaitedAmong, filledWorkflow, needsEveryPass, WORKFLOWS_FOLDER, withEveryPass } from "./rules/workflows.js";

/** Ask about at most this many addresses. The rest are written as comments in the team file. */
const MAX_QUESTIONS = 10;
const SCHEDULE_PATH = `${WORKFLOWS_FOLDER}/teamgate-schedule.yml`;

/** The options of `init`. */
export interface InitOptions {
  workflow?: boolean;
  observe?: boolean;
  team?: boolean;
  human?: string[];
  from?: Source;
  dryRun?: boolean;
}

export interface Proposal {
  /** `text` is null if the file, or an equivalent one, already exists. */
  files: { path: string; text: string | null }[];
  /** Null where there is a team file already, here or in another repository, or none is wanted. */
  team: ProposedTeam | null;
  /** What the existing and the proposed files give together. */
  policy: Policy;
}

/** Proposes the team file and the settings, where they are missing. `isHuman` asks about an address on agents' commits. */
export async function proposePolicy(
  project: ExistingProject,
  options: InitOptions,
  isHuman: (address: Address) => Promise<boolean>,
): Promise<Proposal> {
  const { policy: before, history, hasSettings } = project;
  const attribution = hasSettings ? before.settings.attribution : history.suitedAttribution();
  const files: Proposal["files"] = [];
  let team: ProposedTeam | null = null;
  if (options.team !== false && !before.requiresSignatures && !before.settings.team) {
    // Under `any` nobody needs an exemption, so no address is listed or asked about.
    const people = await sortAddresses(attribution === "any" ? [] : history.addresses(), options.human ?? [], isHuman);
    team = { ...people, seats: proposedSeats(history.recent), since: project.since, attribution };
    files.push({ path: TEAM_PATH, text: teamText(team) });
  }
  const attributed = team || before.requiresSignatures ? attribution : null;
  files.push({ path: SETTINGS_PATH, text: hasSettings ? null : settingsText(project, attributed, options.observe) });
  const { loaded } = await loadOwnPolicy(
    async (path) => files.find((file) => file.path === path)?.text ?? project.readPolicyFile(path),
  );
  return { files, team, policy: usablePolicy(loaded) };
}

async function sortAddresses(
  addresses: readonly Address[],
  named: readonly string[],
  isHuman: (address: Address) => Promise<boolean>,
): Promise<Pick<ProposedTeam, "humans" | "leftOut">> {
  const humans = new Set(named.map((address) => address.toLowerCase()));
  const leftOut: Address[] = [];
  let asked = 0;
  for (const one of addresses.filter(({ address }) => !humans.has(address))) {
    if (one.agent_commits === 0 || (asked++ < MAX_QUESTIONS && (await isHuman(one)))) humans.add(one.address);
    else leftOut.push(one);
  }
  return { humans: [...humans].sort(), leftOut };
}

/** Fits the shipped workflows to the project. */
export function proposeWorkflows(
  { workflows, branch, unread }: ExistingProject,
  { settings }: Policy,
  shipped: Record<"main" | "relay" | "schedule", string>,
): Proposal["files"] {
  // The settings may name a job, but `workflow_run` takes workflow names, so list the detected suites too.
  const awaited = awaitedAmong(workflows, settings, suitesAmong(workflows, branch));
  const main = unread.length > 0 || needsEveryPass(settings) ? withEveryPass(shipped.main) : shipped.main;
  const text = filledWorkflow(main, awaited, settings.integration ?? [branch]);
  const running = workflows.find((one) => one.runsTeamgate && one.events.has("issue_comment"));
  const files = [
    running ? { path: running.path, text: null } : { path: `${WORKFLOWS_FOLDER}/teamgate.yml`, text },
    { path: `${WORKFLOWS_FOLDER}/teamgate-relay.yml`, text: shipped.relay },
  ];
  const scheduled = workflows.filter(({ postsGates, events }) => postsGates && events.has("schedule"));
  if (running?.postsGates === false || scheduled.some(({ path }) => path !== SCHEDULE_PATH)) return files;
  // Beside an existing workflow, the schedule runs the same version of Teamgate.
  const schedule = shipped.schedule.replace(/(?<=uses: ).*/, (uses) => running?.uses ?? uses);
  return [...files, { path: SCHEDULE_PATH, text: schedule }];
}
