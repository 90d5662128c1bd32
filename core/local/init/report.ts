// This output quotes commit subjects, so it must only go to the local terminal.

import type { InitReport } from "../../../schema/generated/reports/init.js";
import { unique } from "../../base/lists.js";
import { clipped, counted, shortSha } from "../../base/strings.js";
import { checkCommits } from "../../gates/signatures/rules/check.js";
import { subjectOf } from "../../policy/lines.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import type { Commit } from "../../ports/commit.js";
import { GATES } from "../../verdict/verdict.js";
import type { Proposal } from "./propose.js";
import type { ExistingProject } from "./read-project.js";
import { loginOfAddress } from "./rules/agent-traces.js";
import { commandsIn } from "./rules/gate-commands.js";
import { tally } from "./rules/history-summary.js";

const MOST_SHOWN = 10;
const DONE = { written: "wrote", proposed: "would write", kept: "kept the existing" };
const ATTRIBUTIONS = {
  any: "any (agents are recognised by their co-author lines and accounts, so nobody has to sign)",
  signature: "signature (every commit and body needs a seat's signature)",
};

/** Tries the proposed rules on recent commits, ignoring `since`. */
export function initReport(
  { history }: ExistingProject,
  { team, policy }: Proposal,
  files: InitReport["files"],
  notes: string[],
): InitReport {
  const { settings } = policy;
  // Offline, trust the address: only GitHub can verify the account.
  const isExcused = ({ authorEmail }: Commit): boolean => settings.unsigned.includes(loginOfAddress(authorEmail) ?? "");
  const refused = checkCommits(history.recent, policy, isExcused).filter(({ violations }) => violations.length > 0);
  const seats = policy.team.seats.map(({ name, display, role, lab }) => ({ name, display, role, lab }));
  return {
    schema: { name: "teamgate.init", version: 1 },
    files,
    team: team && { since: team.since, seats, humans: team.humans, left_out: team.leftOut },
    attribution: policy.requiresSignatures ? settings.attribution : null,
    agents: history.agents(),
    observed: settings.policies.observe,
    suites: settings.suites ?? [],
    commands: commandsIn(settings),
    checked: history.recent.length,
    refused: refused.map(({ commit, violations }) => ({
      hash: commit.hash,
      subject: subjectOf(commit.message),
      reasons: unique(violations.map(({ message }) => message)),
    })),
    notes,
  };
}

export function* describeSetup(report: InitReport): Iterable<string> {
  const { files, team, attribution, agents, suites, commands, notes } = report;
  for (const { path, state } of files) yield `${DONE[state]} ${path}`;
  yield "";
  if (attribution) yield `Attribution: ${ATTRIBUTIONS[attribution]}`;
  if (agents.length > 0)
    yield `Commits by agent: ${agents.map(({ name, commits }) => `${name} ${commits}`).join(", ")}`;
  if (team) yield* describeTeam(team, attribution === "signature");
  yield `Suites: ${suites.join(", ") || "none named. Without the setting suites, Teamgate watches the branch's other required checks"}`;
  if (commands) yield "Commands for the optional local gates:";
  for (const [key, command] of Object.entries(commands ?? {})) yield `  ${key}: ${command}`;
  yield "";
  yield* describeRefusals(report);
  if (notes.length > 0) yield "";
  for (const note of notes) yield `note: ${note}`;
}

export function* nextSteps(
  { team, attribution, commands, observed }: InitReport,
  askedToObserve: boolean,
  host: string,
): Iterable<string> {
  const observesAll = observed.length === GATES.length;
  if (askedToObserve && !observesAll)
    yield `Add the observe line above to ${SETTINGS_PATH}. Without it, merging these files enforces their rules at once.`;
  yield "Read these files, correct them, and merge them into the default branch.";
  if (team && attribution === "signature")
    yield "Have agents sign: tell them to in their instructions, or run teamgate hook install.";
  if (commands) yield "Optional: to run the local gates before each push, run teamgate hook install --push.";
  if (observed.length > 0) {
    yield `Read what the gates say on your open pull requests.${observesAll ? " Nobody is blocked." : ""}`;
    yield `To enforce a gate, take it out of policies.observe in ${SETTINGS_PATH}, and merge that.`;
  }
  yield `Then make the gates required checks, with an admin's token: teamgate protect ${host}`;
}

function* describeTeam(
  { seats, humans, left_out }: NonNullable<InitReport["team"]>,
  mustSign: boolean,
): Iterable<string> {
  const purpose = mustSign ? "or its commits are refused" : "so that it can review";
  yield seats.length > 0 ? "Seats:" : `Seats: none found. Add one for each agent, ${purpose}.`;
  for (const { name, display, role, lab } of seats)
    yield `  ${name}: ${display} · ${role} (${lab ?? "add its vendor"})`;
  if (humans.length > 0) yield "Humans, who need not sign:";
  else if (mustSign) yield "Humans: none, so every commit needs a seat's signature.";
  yield* firstFew(humans);
  if (left_out.length > 0)
    yield "Not listed as humans, because agents' commits name them (uncomment them in the team file to list them):";
  yield* firstFew(left_out.map(({ address, agent_commits }) => `${address} (${counted(agent_commits, "commit")})`));
}

function* describeRefusals({ checked, refused, team }: InitReport): Iterable<string> {
  if (checked === 0) yield "There is no commit to try these rules on.";
  else yield `These rules would have refused ${refused.length} of the last ${counted(checked, "commit")}.`;
  for (const [reason, count] of tally(refused.flatMap(({ reasons }) => reasons))) yield `  ${count} × ${reason}`;
  yield* firstFew(refused.map(({ hash, subject }) => `${shortSha(hash)} ${clipped(subject, 80)}`));
  if (team?.since && refused.length > 0)
    yield `Commits up to ${shortSha(team.since)} need no repair: identity.since in the team file exempts them.`;
}

function* firstFew(lines: readonly string[]): Iterable<string> {
  for (const line of lines.slice(0, MOST_SHOWN)) yield `  ${line}`;
  if (lines.length > MOST_SHOWN) yield `  and ${lines.length - MOST_SHOWN} more`;
}
