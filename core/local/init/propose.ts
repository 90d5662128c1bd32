import { type CheckedCommit, checkCommits } from "../../gates/signatures/rules/check.js";
import { loadOwnPolicy, type PolicyFile, type PolicySource, usablePolicy } from "../../policy/load-policy.js";
import { type Policy, SETTINGS_PATH } from "../../policy/policy.js";
import type { Commit } from "../../ports/commit.js";
import type { LocalHistory } from "../system/git/local-history.js";
import { loginOfAddress } from "./rules/agent-traces.js";
import { type Address, HistorySummary } from "./rules/history-summary.js";
import { linkAdvice } from "./rules/link-advice.js";
import { settingsText, TEAM_PATH, teamText } from "./rules/proposed-files.js";
import { type ProposedSeat, proposedSeats } from "./rules/proposed-seats.js";
import type { Recommendation } from "./rules/recommended.js";
import { suitesAmong, watchedAmong } from "./rules/suites.js";
import { filledWorkflow, needsEveryPass, WORKFLOWS_FOLDER, type Workflow, withEveryPass } from "./rules/workflows.js";

/** Ask about at most this many addresses. The rest are written as comments in the team file. */
const MAX_QUESTIONS = 10;
const MAX_SHARED = 5;
const SCHEDULE_PATH = `${WORKFLOWS_FOLDER}/teamgate-schedule.yml`;

export interface SetupRequest {
  history: LocalHistory;
  /** Reads the policy files that exist. */
  read: PolicySource["read"];
  /** Starts every gate as observed. */
  observe: boolean;
  /** False for a team that wants no team file. */
  wantsTeam: boolean;
  workflows: readonly Workflow[];
  /** The `gates` settings that fit the project. */
  gates: readonly Recommendation[];
  /** The default branch, and its commit at which the rules start. */
  branch: string;
  since: string | null;
  /** The templates of Teamgate's workflows. Null without --workflow. */
  templates: { main: string; relay: string; schedule: string } | null;
  /** Addresses given with --human. */
  humans: readonly string[];
  /** Asks the user about an address that appears on agents' commits. */
  isHuman(address: Address): Promise<boolean>;
}

export interface Setup {
  /** `text` is null if the file, or an equivalent one, already exists. */
  files: { path: string; text: string | null }[];
  /** Null where there is a team file already, here or in another repository, or none is wanted. */
  team: { seats: ProposedSeat[]; humans: string[]; leftOut: Address[] } | null;
  suites: string[];
  /** The proposed policy. `checked` is its result on recent commits, ignoring `since`. */
  policy: Policy;
  checked: CheckedCommit[];
  agents: { name: string; commits: number }[];
  /** The attribution mode that fits the history. Existing settings may use the other one. */
  suited: Policy["settings"]["attribution"];
  /** People's accounts that agents were seen to commit under. */
  sharedLogins: string[];
  linkAdvice: string[];
  /** The repositories that `extends` and `team` name, which were not read. */
  unread: string[];
}

/** Proposes the files that a repository lacks. Writes nothing. */
export async function proposeSetup(request: SetupRequest): Promise<Setup> {
  const { history, workflows, branch, since, observe } = request;
  const { loaded, skipped } = await loadOwnPolicy(request.read);
  const before = usablePolicy(loaded);
  const summary = new HistorySummary(before);
  const head = await history.resolve("HEAD");
  for await (const batch of head ? history.commits([head]) : []) for (const commit of batch) summary.add(commit);

  const hasSettings = (await request.read(SETTINGS_PATH)) !== null;
  const suited = summary.isSigned() ? "signature" : "any";
  const attribution = hasSettings ? before.settings.attribution : suited;
  const lacksTeam = request.wantsTeam && !before.requiresSignatures && !before.settings.team;
  // Under `any` nobody needs an exemption, so no address is listed or asked about.
  const team = lacksTeam ? await proposeTeam(summary, attribution === "any" ? [] : summary.addresses(), request) : null;
  const suites = suitesAmong(workflows, branch);
  const sharedLogins = summary.sharedLogins().slice(0, MAX_SHARED);
  const settings = {
    attribution: team || before.requiresSignatures ? attribution : null,
    suites,
    watch: watchedAmong(workflows, branch),
    shared: sharedLogins,
    gates: request.gates,
    observe,
  };
  const proposed: PolicyFile[] = [
    ...(team ? [{ path: TEAM_PATH, text: teamText({ ...team, since, attribution }) }] : []),
    ...(hasSettings ? [] : [{ path: SETTINGS_PATH, text: settingsText(settings) }]),
  ];
  const read = async (path: string): Promise<string | null> =>
    proposed.find((file) => file.path === path)?.text ?? request.read(path);
  const policy = usablePolicy((await loadOwnPolicy(read)).loaded);
  // Offline, trust the address: only GitHub can verify the account.
  const isExcused = ({ authorEmail }: Commit): boolean =>
    policy.settings.unsigned.includes(loginOfAddress(authorEmail) ?? "");
  const kept = hasSettings ? [{ path: SETTINGS_PATH, text: null }] : [];
  return {
    files: [...proposed, ...kept, ...workflowFiles(request, policy, suites, skipped.length > 0)],
    team,
    suites: policy.settings.suites ?? [],
    policy,
    checked: checkCommits(summary.recent, policy, isExcused),
    agents: summary.agents(),
    suited,
    sharedLogins,
    linkAdvice: linkAdvice(summary.recent, policy.patterns),
    unread: skipped,
  };
}

async function proposeTeam(
  summary: HistorySummary,
  addresses: readonly Address[],
  request: SetupRequest,
): Promise<NonNullable<Setup["team"]>> {
  const humans = new Set(request.humans.map((address) => address.toLowerCase()));
  const leftOut: Address[] = [];
  let asked = 0;
  for (const one of addresses.filter(({ address }) => !humans.has(address))) {
    if (one.agentCommits === 0 || (asked++ < MAX_QUESTIONS && (await request.isHuman(one)))) humans.add(one.address);
    else leftOut.push(one);
  }
  return { seats: proposedSeats(summary.recent), humans: [...humans].sort(), leftOut };
}

function workflowFiles(
  { templates, workflows, branch }: SetupRequest,
  { settings }: Policy,
  found: string[],
  hasUnreadSettings: boolean,
): Setup["files"] {
  if (!templates) return [];
  // The settings may name a job, but `workflow_run` takes workflow names, so list the detected suites too.
  const awaited = [
    ...found,
    ...(settings.suites ?? []),
    ...settings.watch,
    ...(settings.policies.done.change ?? []),
  ].map((name) => name.toLowerCase());
  const names = workflows.map(({ name }) => name).filter((name) => awaited.includes(name.toLowerCase()));
  const running = workflows.find((one) => one.runsTeamgate && one.events.has("issue_comment"));
  const needsSchedule =
    running?.postsGates !== false &&
    !workflows.some(({ path, postsGates, events }) => postsGates && events.has("schedule") && path !== SCHEDULE_PATH);
  // Beside an existing workflow, the schedule runs the same version of Teamgate.
  const schedule = templates.schedule.replace(/(?<=uses: ).*/, (shipped) => running?.uses ?? shipped);
  const main = hasUnreadSettings || needsEveryPass(settings) ? withEveryPass(templates.main) : templates.main;
  const text = filledWorkflow(main, [...new Set(names)], settings.integration ?? [branch]);
  return [
    running ? { path: running.path, text: null } : { path: `${WORKFLOWS_FOLDER}/teamgate.yml`, text },
    { path: `${WORKFLOWS_FOLDER}/teamgate-relay.yml`, text: templates.relay },
    ...(needsSchedule ? [{ path: SCHEDULE_PATH, text: schedule }] : []),
  ];
}
