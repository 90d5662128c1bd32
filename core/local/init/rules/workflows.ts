import picomatch from "picomatch";
import * as format from "../../../../schema/generated/workflow.js";
import { dig, isRecord } from "../../../base/documents/conform.js";
import { readDocument } from "../../../base/documents/read-document.js";
import { unique } from "../../../base/lists.js";
import { isSameName } from "../../../context/rules/check-reports.js";
import type { Settings } from "../../../policy/settings.js";
import { inline } from "./proposed-files.js";

export const WORKFLOWS_FOLDER = ".github/workflows";
export const RELAY_NAME = "Teamgate relay";
/** The lines of the shipped workflow's `if` that hold this text skip results that pass outside the default branch. */
export const PASS_FILTER = "== 'success' &&";

/** What Teamgate needs to know of a GitHub Actions workflow. */
export interface Workflow {
  path: string;
  name: string;
  /** Each event, with its filters. */
  events: ReadonlyMap<string, unknown>;
  jobs: string[];
  /** What its steps run in a shell. */
  commands: string[];
  runsTeamgate: boolean;
  /** The `uses` of Teamgate's step. */
  uses: string;
  /** False if the Action runs with `publish: false`, as it does alongside the App. */
  postsGates: boolean;
  /** Whether the job's `if` drops results that pass outside the default branch. */
  skipsPasses: boolean;
  /** The permissions of the job that runs Teamgate. Undefined means the repository's defaults. */
  permissions: unknown;
}

export function isWorkflowPath(path: string): boolean {
  return /^\.github\/workflows\/[^/]+\.ya?ml$/.test(path);
}

/** Null for a file that is no workflow. */
export function readWorkflow(path: string, text: string): Workflow | null {
  const { value } = readDocument(path, text, format);
  if (!value) return null;
  const { on, jobs } = value;
  const usesOf = (step: unknown): string => String(dig(step, "uses") ?? "");
  // A fork may have another name, so the shipped step also has an id.
  const usesTeamgate = (step: unknown): boolean =>
    /(^|\/)teamgate(@|$)/i.test(usesOf(step)) || (usesOf(step) !== "" && dig(step, "id") === "teamgate");
  const allJobs = isRecord(jobs) ? Object.values(jobs) : [];
  const stepsOf = (job: unknown): unknown[] => [dig(job, "steps")].flat();
  const job = allJobs.find((one) => stepsOf(one).some(usesTeamgate));
  const step = stepsOf(job).find(usesTeamgate);
  return {
    path,
    // GitHub uses the path as the name of an unnamed workflow.
    name: value.name || path,
    events: new Map(isRecord(on) ? Object.entries(on) : stringsOf(on).map((event) => [event, null])),
    jobs: isRecord(jobs) ? Object.keys(jobs) : [],
    commands: allJobs.flatMap(stepsOf).flatMap((one) => stringsOf(dig(one, "run"))),
    runsTeamgate: job !== undefined,
    uses: usesOf(step),
    postsGates: job !== undefined && !/^false$/i.test(String(dig(step, "with", "publish"))),
    skipsPasses: String(dig(job, "if")).includes(PASS_FILTER),
    permissions: dig(job, "permissions") ?? value.permissions,
  };
}

/** A filter of an event, such as `types`. Null where it is not given. */
export function filterOf({ events }: Workflow, event: string, filter: string): string[] | null {
  const given = dig(events.get(event), filter);
  return given === undefined || given === null ? null : stringsOf(given);
}

export function runsOnPush(workflow: Workflow, branch: string): boolean {
  const filter = (name: string): string[] | null => filterOf(workflow, "push", name);
  // The last pattern that matches decides.
  const matches = (patterns: string[]): boolean =>
    patterns
      .findLast((one) => /[^!]/.test(one) && picomatch.isMatch(branch, one.replace(/^!/, "")))
      ?.startsWith("!") === false;
  const [only, except] = [filter("branches"), filter("branches-ignore")];
  if (!workflow.events.has("push")) return false;
  if (only) return matches(only);
  return except ? !matches(except) : !filter("tags") && !filter("tags-ignore");
}

/** The names of the workflows whose results the settings wait for, or that `more` names. */
export function awaitedAmong(workflows: readonly Workflow[], settings: Settings, more: readonly string[]): string[] {
  const awaited = [...more, ...(settings.suites ?? []), ...settings.watch, ...(settings.policies.done.change ?? [])];
  return unique(workflows.map(({ name }) => name)).filter((name) => awaited.some((one) => isSameName(one, name)));
}

/** Fills the workflow template's triggers with these workflows and branches. */
export function filledWorkflow(template: string, workflows: readonly string[], branches: readonly string[]): string {
  // Entries of `workflows` are patterns, so a name such as "C++ tests" must be escaped.
  const names = [...workflows, RELAY_NAME].map((name) => name.replace(/[\\*+?![\]]/g, "\\$&"));
  return template
    .replace(/^# Copy this to \S+ and r/, "# R")
    .replace(/(?<=^ +workflows: ).*/m, () => inline(names))
    .replace(/(?<=^ +branches: ).*/m, () => inline(branches.map((glob) => glob.replace(/\/$/, "/**"))));
}

/** Whether a result that passes outside the default branch can change a verdict. */
export function needsEveryPass({ integration, policies }: Settings): boolean {
  return integration !== null || (policies.done.change ?? []).length > 0;
}

export function withEveryPass(template: string): string {
  return template.replace(new RegExp(`^ *(# The last three lines|&& .*${PASS_FILTER}).*\\n`, "gm"), "");
}

function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}
