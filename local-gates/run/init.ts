import { lstat, mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline/promises";
import { localHistory } from "../../core/adapters/git/local-history.js";
import { findTrunk } from "../../core/adapters/git/trunk.js";
import { diskFiles } from "../../core/adapters/machine/disk-files.js";
import { readText } from "../../core/adapters/machine/read-text.js";
import type { Address } from "../../core/adoption/survey.js";
import { isWorkflowPath, readWorkflow, WORKFLOWS_FOLDER, type Workflow } from "../../core/adoption/workflows.js";
import { proposeSetup, type Setup } from "../../core/flows/adoption/propose-setup.js";
import { Failure, messageOf } from "../../core/report/failure.js";
import { describeSetup } from "../../core/report/setup.js";
import { counted, printable } from "../../core/report/words.js";
import { subjectOf } from "../../core/signatures/lines.js";
import type { InitReport } from "../../schema/generated/reports/init.js";
import type { Outcome } from "../cli/command.js";
import { policyOnDisk, requireCheckout } from "../project.js";
import { readShipped, SHIPPED_RELAY, SHIPPED_WORKFLOW } from "../shipped.js";

interface InitOptions {
  workflow?: boolean;
  human?: string[];
  dryRun?: boolean;
  json?: boolean;
}

export async function init(options: InitOptions): Promise<Outcome> {
  const checkout = await requireCheckout();
  const { root } = checkout;
  const { branch, commit: since } = await findTrunk(root);
  const notes = new Set<string>();
  const asks = process.stdin.isTTY && process.stderr.isTTY && !options.json;
  const setup = await proposeSetup({
    history: localHistory(root),
    source: {
      read: policyOnDisk(checkout).read,
      readElsewhere: async (repository) => {
        notes.add(`init works offline, so what the settings inherit from ${repository} was not read`);
        return "{}";
      },
    },
    workflows: await workflowsIn(root, notes),
    branch,
    since,
    templates: options.workflow
      ? { main: await readShipped(SHIPPED_WORKFLOW), relay: await readShipped(SHIPPED_RELAY) }
      : null,
    humans: options.human ?? [],
    isHuman: asks ? askIfHuman : async () => false,
  });
  if (!setup.team)
    notes.add(`there is a team file already, so none is proposed${options.human ? " and --human adds nobody" : ""}`);
  if (!asks && setup.team?.leftOut.length)
    notes.add("nothing was asked, as this is not a terminal; --human <address> answers in advance");

  const files: InitReport["files"] = [];
  for (const file of setup.files) files.push({ path: file.path, state: await place(root, file, options.dryRun) });
  const json: InitReport = {
    schema: { name: "teamgate.init", version: 1 },
    files,
    team: setup.team && {
      since,
      seats: setup.policy.team.seats.map(({ name, display, role, lab }) => ({ name, display, role, lab })),
      humans: setup.team.humans,
      leftOut: setup.team.leftOut,
    },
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
  return { exit: "done", text: describeSetup(json, options.workflow === true).join("\n"), json };
}

async function workflowsIn(root: string, notes: Set<string>): Promise<Workflow[]> {
  const paths = (await diskFiles.list(join(root, WORKFLOWS_FOLDER))).map((name) => `${WORKFLOWS_FOLDER}/${name}`);
  const workflows: Workflow[] = [];
  for (const path of paths.filter(isWorkflowPath).sort()) {
    const workflow = readWorkflow(path, (await readText(join(root, path))) ?? "");
    if (workflow) workflows.push(workflow);
    else notes.add(`${path} cannot be read as a workflow, so it is not among the suites`);
  }
  return workflows;
}

async function askIfHuman({ address, agentCommits }: Address): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const question = `${printable(address)} is on ${counted(agentCommits, "commit")} by agents. An agent that commits under a human's address need not sign.\nList it as human? [y/N] `;
  try {
    return /^y(es)?$/i.test((await terminal.question(question)).trim());
  } catch {
    // Ctrl+C or Ctrl+D.
    throw new Failure("stopped", "stopped before anything was written");
  } finally {
    terminal.close();
  }
}

async function place(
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
