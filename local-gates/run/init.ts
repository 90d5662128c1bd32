import { createInterface } from "node:readline";
import { Failure } from "../../core/base/failure.js";
import { counted, printable } from "../../core/base/strings.js";
import { notesOn } from "../../core/local/init/notes.js";
import { type InitOptions, type Proposal, proposePolicy, proposeWorkflows } from "../../core/local/init/propose.js";
import { type ExistingProject, readProject } from "../../core/local/init/read-project.js";
import { describeSetup, initReport, nextSteps } from "../../core/local/init/report.js";
import type { Address } from "../../core/local/init/rules/history-summary.js";
import { TEAM_PATH } from "../../core/local/init/rules/proposed-files.js";
import { FILL_PLACEHOLDER, holdsPlaceholder } from "../../core/local/init/rules/source.js";
import { writeFiles } from "../../core/local/init/write-files.js";
import { Worktree } from "../../core/local/system/git/worktree.js";
import type { Outcome } from "../cli/command.js";
import { installedSource } from "../installed-source.js";
import { policyOnDisk, requireCheckout } from "../project.js";
import { shippedWorkflows } from "../shipped.js";

const REPLACE_PLACEHOLDER = `The workflows do not say where the Action is. Before you merge them, ${FILL_PLACEHOLDER}.`;

export async function init(options: InitOptions & { json?: boolean }): Promise<Outcome> {
  const checkout = await requireCheckout();
  const project = await readProject(new Worktree(checkout.root), policyOnDisk(checkout).read);
  const canAsk = process.stdin.isTTY && process.stderr.isTTY && !options.json;
  const proposal = await (canAsk
    ? proposeAsking(project, options)
    : proposePolicy(project, options, async () => false));
  const workflows = options.workflow ? proposeWorkflows(project, proposal.policy, shippedWorkflows()) : [];
  const source = options.from ?? (await installedSource());
  const addsPlaceholder =
    !source && workflows.some(({ path, text }) => holdsPlaceholder(text) && !project.files.has(path));
  const keepsPlaceholder = !options.from && project.workflows.some(({ uses }) => holdsPlaceholder(uses));
  const others = options.workflow && options.from ? othersWithPlaceholder(project, workflows) : [];
  const files = await writeFiles(checkout.root, [...proposal.files, ...workflows, ...others], source, options);

  const urgent = options.workflow && (addsPlaceholder || keepsPlaceholder) ? [REPLACE_PLACEHOLDER] : [];
  const notes = [...notesOn(project, proposal, options)];
  const json = initReport(project, proposal, files, [...notes, ...urgent]);
  if (!files.some(({ state }) => state === "written"))
    return { exit: "done", text: [...describeSetup(json)].join("\n"), json };

  const usesAction = options.workflow || project.workflows.some(({ postsGates }) => postsGates);
  const steps = [...urgent, ...nextSteps(json, options.observe === true, usesAction ? "--action" : "--app <App ID>")];
  const lines = [...describeSetup({ ...json, notes }), "", "Next:", ...steps.map((step) => `  - ${step}`)];
  return { exit: "done", text: lines.join("\n"), json };
}

/** Other files that hold the placeholder: an earlier run's team file, or a workflow that was copied from the manual. */
function othersWithPlaceholder({ workflows, files }: ExistingProject, proposed: Proposal["files"]): Proposal["files"] {
  return [TEAM_PATH, ...workflows.map(({ path }) => path)]
    .filter((path) => !proposed.some((file) => file.path === path) && holdsPlaceholder(files.read(path)))
    .map((path) => ({ path, text: null }));
}

/** One reader serves every question, so answers that were typed ahead are kept. */
function proposeAsking(project: ExistingProject, options: InitOptions): Promise<Proposal> {
  const reader = createInterface({ input: process.stdin });
  const answers = reader[Symbol.asyncIterator]();
  const isHuman = async ({ address, agent_commits }: Address): Promise<boolean> => {
    const question = `${address} is on ${counted(agent_commits, "commit")} by agents. If it is listed as human, agents that use it need not sign. List it as human?`;
    process.stderr.write(`${printable(question)} [y/N] `);
    const answer = await answers.next();
    if (answer.done)
      throw new Failure("stopped", "a question was not answered, so nothing was written", "run this again");
    return /^y(es)?$/i.test(answer.value.trim());
  };
  return proposePolicy(project, options, isHuman).finally(() => reader.close());
}
