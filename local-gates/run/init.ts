import { counted } from "../../core/base/strings.js";
import { forkFromTrunk } from "../../core/local/checks/branches.js";
import { projectFilesOf, warningsFor, workflowsIn, writeProposed } from "../../core/local/init/checkout.js";
import { proposeSetup } from "../../core/local/init/propose.js";
import { commandsIn, describeSetup, gatesNotes, setupNotes } from "../../core/local/init/report.js";
import { gateRows } from "../../core/local/init/rules/gate-commands.js";
import { suggestedBots } from "../../core/local/init/rules/review-bots.js";
import { FILL_PLACEHOLDER, type Source, UNKNOWN_REPOSITORY, withSource } from "../../core/local/init/rules/source.js";
import { LocalHistory } from "../../core/local/system/git/local-history.js";
import { Worktree } from "../../core/local/system/git/worktree.js";
import { subjectOf } from "../../core/policy/lines.js";
import type { InitReport } from "../../schema/generated/reports/init.js";
import type { Outcome } from "../cli/command.js";
import { installedSource } from "../installed-source.js";
import { policyOnDisk, requireCheckout } from "../project.js";
import { terminalQuestions } from "../questions.js";
import { readShipped, SHIPPED_RELAY, SHIPPED_SCHEDULE, SHIPPED_WORKFLOW } from "../shipped.js";

interface InitOptions {
  workflow?: boolean;
  observe?: boolean;
  team?: boolean;
  from?: Source;
  human?: string[];
  dryRun?: boolean;
  json?: boolean;
}

export async function init(options: InitOptions): Promise<Outcome> {
  const checkout = await requireCheckout();
  const { root } = checkout;
  const worktree = new Worktree(root);
  const { branch, commit: since } = await forkFromTrunk(worktree);
  const gates = gateRows(projectFilesOf(worktree));
  const notes = new Set<string>();
  const workflows = await workflowsIn(root, notes);
  const templates = options.workflow
    ? {
        main: await readShipped(SHIPPED_WORKFLOW),
        relay: await readShipped(SHIPPED_RELAY),
        schedule: await readShipped(SHIPPED_SCHEDULE),
      }
    : null;
  const questions = process.stdin.isTTY && process.stderr.isTTY && !options.json ? terminalQuestions() : null;
  const setup = await proposeSetup({
    history: new LocalHistory(root),
    read: policyOnDisk(checkout).read,
    observe: options.observe === true,
    wantsTeam: options.team !== false,
    workflows,
    gates,
    branch,
    since,
    templates,
    humans: options.human ?? [],
    isHuman: async ({ address, agentCommits }) =>
      questions?.confirm(
        `${address} is on ${counted(agentCommits, "commit")} by agents, which need not sign under a human's address. List it as human?`,
      ) ?? false,
  }).finally(() => questions?.close());
  for (const note of [...setupNotes(setup, options), ...gatesNotes(setup, gates)]) notes.add(note);
  const messages = setup.checked.map(({ commit }) => commit.message);
  for (const note of suggestedBots({ ...projectFilesOf(worktree), messages }, setup.policy)) notes.add(note);
  for (const warning of await warningsFor(root, setup, since)) notes.add(warning);
  const source = options.from ?? (await installedSource());
  const running = workflows.find(({ runsTeamgate }) => runsTeamgate);
  const lacksSource = templates !== null && (running ? !options.from && running.uses.startsWith("<") : !source);
  if (lacksSource)
    notes.add(
      `the workflows cannot run yet, because they use the placeholder ${UNKNOWN_REPOSITORY}. To replace it, ${FILL_PLACEHOLDER}`,
    );

  const files: InitReport["files"] = [];
  for (const { path, text } of setup.files) {
    const file = { path, text: text && source ? withSource(text, source) : text };
    files.push({ path, state: await writeProposed(root, file, options) });
  }
  const json: InitReport = {
    schema: { name: "teamgate.init", version: 1 },
    files,
    team: setup.team && {
      since,
      seats: setup.policy.team.seats.map(({ name, display, role, lab }) => ({ name, display, role, lab })),
      humans: setup.team.humans,
      left_out: setup.team.leftOut.map(({ address, agentCommits }) => ({ address, agent_commits: agentCommits })),
    },
    attribution: setup.policy.requiresSignatures ? setup.policy.settings.attribution : null,
    agents: setup.agents,
    observed: setup.policy.settings.policies.observe,
    suites: setup.suites,
    ...commandsIn(setup),
    checked: setup.checked.length,
    refused: setup.checked
      .filter(({ violations }) => violations.length > 0)
      .map(({ commit, violations }) => ({
        hash: commit.hash,
        subject: subjectOf(commit.message),
        reasons: [...new Set(violations.map(({ message }) => message))],
      })),
    notes: [...notes],
  };
  const hasWorkflow = templates !== null || workflows.some(({ postsGates }) => postsGates);
  return {
    exit: "done",
    text: describeSetup(json, { hasWorkflow, lacksSource, askedToObserve: options.observe === true }).join("\n"),
    json,
  };
}
