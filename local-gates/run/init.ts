import { lstat, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readText } from "../../core/adapters/read-text.js";
import { Failure, messageOf } from "../../core/base/failure.js";
import { counted } from "../../core/base/strings.js";
import { proposeSetup, type Setup } from "../../core/local/setup/propose-setup.js";
import { describeSetup } from "../../core/local/setup/report.js";
import { type Source, UNKNOWN_REPOSITORY, withSource } from "../../core/local/setup/rules/source.js";
import {
  isWorkflowPath,
  readWorkflow,
  WORKFLOWS_FOLDER,
  type Workflow,
} from "../../core/local/setup/rules/workflows.js";
import { setupNotes } from "../../core/local/setup/setup-notes.js";
import { diskFiles } from "../../core/local/system/disk-files.js";
import { tryGit } from "../../core/local/system/git/git.js";
import { localHistory } from "../../core/local/system/git/local-history.js";
import { findTrunk } from "../../core/local/system/git/trunk.js";
import { subjectOf } from "../../core/policy/lines.js";
import type { InitReport } from "../../schema/generated/reports/init.js";
import type { Outcome } from "../cli/command.js";
import { installedSource } from "../installed-source.js";
import { policyOnDisk, requireCheckout } from "../project.js";
import { terminalQuestions } from "../questions.js";
import { readShipped, SHIPPED_RELAY, SHIPPED_WORKFLOW } from "../shipped.js";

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
  const { branch, commit: since } = await findTrunk(root);
  const notes = new Set<string>();
  const workflows = await workflowsIn(root, notes);
  const templates = options.workflow
    ? { main: await readShipped(SHIPPED_WORKFLOW), relay: await readShipped(SHIPPED_RELAY) }
    : null;
  const questions = process.stdin.isTTY && process.stderr.isTTY && !options.json ? terminalQuestions() : null;
  const setup = await proposeSetup({
    history: localHistory(root),
    read: policyOnDisk(checkout).read,
    observe: options.observe === true,
    wantsTeam: options.team !== false,
    workflows,
    branch,
    since,
    templates,
    humans: options.human ?? [],
    isHuman: async ({ address, agentCommits }) =>
      questions?.confirm(
        `${address} is on ${counted(agentCommits, "commit")} by agents, which need not sign under a human's address. List it as human?`,
      ) ?? false,
  }).finally(() => questions?.close());
  for (const note of setupNotes(setup, options)) notes.add(note);
  for (const warning of await warningsFor(root, setup, since)) notes.add(warning);
  const source = options.from ?? (await installedSource());
  if (!source && templates && !workflows.some(({ runsTeamgate }) => runsTeamgate))
    notes.add(
      `the workflow cannot run yet: replace ${UNKNOWN_REPOSITORY} in it with the repository that you got Teamgate from`,
    );

  const files: InitReport["files"] = [];
  for (const { path, text } of setup.files) {
    const file = { path, text: text && source ? withSource(text, source) : text };
    files.push({ path, state: await writeIfAbsent(root, file, options.dryRun) });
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
  return { exit: "done", text: describeSetup(json, hasWorkflow).join("\n"), json };
}

async function workflowsIn(root: string, notes: Set<string>): Promise<Workflow[]> {
  const names = await diskFiles.list(join(root, WORKFLOWS_FOLDER)).catch((error: unknown) => {
    throw new Failure("file", messageOf(error));
  });
  const paths = names.map((name) => `${WORKFLOWS_FOLDER}/${name}`);
  const workflows: Workflow[] = [];
  for (const path of paths.filter(isWorkflowPath).sort()) {
    const workflow = readWorkflow(path, (await readText(join(root, path))) ?? "");
    if (workflow) workflows.push(workflow);
    else notes.add(`${path} cannot be read as a workflow, so it is not among the suites`);
  }
  return workflows;
}

/** Notes what would otherwise surprise the user at their next commit. */
async function warningsFor(root: string, { team, policy }: Setup, since: string | null): Promise<string[]> {
  if (!team) return [];
  const own = (await tryGit(root, ["config", "user.email"])).stdout.trim().toLowerCase();
  const later = since ? await localHistory(root).count([`${since}..HEAD`]) : 0;
  return [
    ...(own && policy.settings.attribution === "signature" && !policy.team.humans.has(own)
      ? [`your own address, ${own}, is not under humans; add it if no agent commits under it, or sign as a seat`]
      : []),
    ...(later > 0
      ? [`since is on the default branch, so the rules hold for this branch's ${counted(later, "commit")}`]
      : []),
  ];
}

async function writeIfAbsent(
  root: string,
  { path, text }: Setup["files"][number],
  dryRun?: boolean,
): Promise<InitReport["files"][number]["state"]> {
  const target = join(root, path);
  if (text === null || (await lstat(target).catch(() => null))) return "kept";
  if (dryRun) return "proposed";
  try {
    await mkdir(dirname(target), { recursive: true });
    await writeFile(target, text, { flag: "wx" });
    return "written";
  } catch (error) {
    throw new Failure("file", `${path} cannot be written: ${messageOf(error)}`);
  }
}
