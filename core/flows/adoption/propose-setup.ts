import { settingsText, TEAM_PATH, teamText } from "../../adoption/proposed-files.js";
import { type ProposedSeat, proposedSeats } from "../../adoption/proposed-seats.js";
import { type Address, Survey } from "../../adoption/survey.js";
import { filledWorkflow, suitesAmong, WORKFLOWS_FOLDER, type Workflow } from "../../adoption/workflows.js";
import { type CheckedCommit, type Commit, checkCommits } from "../../signatures/check.js";
import { type Policy, SETTINGS_PATH } from "../../team/policy.js";
import { loadPolicy, type PolicyFile, type PolicySource, usablePolicy } from "../load-policy.js";
import type { LocalHistory } from "../ports/local-history.js";

/** A busy repository has dozens of addresses in doubt. The rest are left out, as comments in the team file. */
const MAX_QUESTIONS = 10;

export interface SetupRequest {
  history: LocalHistory;
  /** The policy files that exist. */
  source: PolicySource;
  workflows: readonly Workflow[];
  /** The default branch, and its commit at which the rules start. */
  branch: string;
  since: string | null;
  /** The two workflows that Teamgate ships, where they are asked for. */
  templates: { main: string; relay: string } | null;
  /** Addresses that the user has vouched for. */
  humans: readonly string[];
  /** Asked of an address that agents' commits name. */
  isHuman(address: Address): Promise<boolean>;
}

export interface Setup {
  /** A null text is a file that exists, or whose job another does. */
  files: { path: string; text: string | null }[];
  /** Null where there is a team file already. */
  team: { seats: ProposedSeat[]; humans: string[]; leftOut: Address[] } | null;
  suites: string[];
  /** What these rules say of the recent commits, were there no `since`. */
  policy: Policy;
  checked: CheckedCommit[];
}

/** Proposes the files that a repository lacks. Writes nothing. */
export async function proposeSetup(request: SetupRequest): Promise<Setup> {
  const { history, source, workflows, branch, since } = request;
  const before = usablePolicy(await loadPolicy(source));
  const survey = new Survey(before);
  const head = await history.resolve("HEAD");
  for await (const batch of head ? history.commits([head]) : []) for (const commit of batch) survey.add(commit);

  const team = before.requiresSignatures ? null : await proposeTeam(survey, request);
  const suites = suitesAmong(workflows, branch);
  const hasSettings = (await source.read(SETTINGS_PATH)) !== null;
  const proposed: PolicyFile[] = [
    ...(team ? [{ path: TEAM_PATH, text: teamText({ ...team, since }) }] : []),
    ...(hasSettings ? [] : [{ path: SETTINGS_PATH, text: settingsText(suites) }]),
  ];
  const read = async (path: string): Promise<string | null> =>
    proposed.find((file) => file.path === path)?.text ?? source.read(path);
  const policy = usablePolicy(await loadPolicy({ ...source, read }));
  // Offline, the address alone must stand for what GitHub verifies.
  const isExcused = ({ authorEmail }: Commit): boolean =>
    policy.settings.unsigned.includes(authorEmail.toLowerCase().replace(/^\d+\+|@users\.noreply\.github\.com$/g, ""));
  const kept = hasSettings ? [{ path: SETTINGS_PATH, text: null }] : [];
  return {
    files: [...proposed, ...kept, ...workflowFiles(request, policy, suites)],
    team,
    suites: policy.settings.suites ?? [],
    policy,
    checked: checkCommits(survey.recent, policy, isExcused),
  };
}

async function proposeTeam(survey: Survey, request: SetupRequest): Promise<NonNullable<Setup["team"]>> {
  const humans = new Set(request.humans.map((address) => address.toLowerCase()));
  const leftOut: Address[] = [];
  let asked = 0;
  for (const one of survey.addresses().filter(({ address }) => !humans.has(address))) {
    if (one.agentCommits === 0 || (asked++ < MAX_QUESTIONS && (await request.isHuman(one)))) humans.add(one.address);
    else leftOut.push(one);
  }
  return { seats: proposedSeats(survey.recent), humans: [...humans].sort(), leftOut };
}

function workflowFiles(
  { templates, workflows, branch }: SetupRequest,
  { settings }: Policy,
  found: string[],
): Setup["files"] {
  if (!templates) return [];
  // The settings may name a job, which only its workflow's end can announce. So the suites found are listed too.
  const awaited = [...found, ...(settings.suites ?? []), ...(settings.policies.done.change ?? [])].map((name) =>
    name.toLowerCase(),
  );
  const names = workflows.map(({ name }) => name).filter((name) => awaited.includes(name.toLowerCase()));
  const running = workflows.find((one) => one.runsTeamgate && one.events.has("issue_comment"));
  const text = filledWorkflow(templates.main, [...new Set(names)], settings.integration ?? [branch]);
  return [
    running ? { path: running.path, text: null } : { path: `${WORKFLOWS_FOLDER}/teamgate.yml`, text },
    { path: `${WORKFLOWS_FOLDER}/teamgate-relay.yml`, text: templates.relay },
  ];
}
