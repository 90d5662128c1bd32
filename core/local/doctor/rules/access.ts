import picomatch from "picomatch";
import { dig, isRecord } from "../../../base/documents/conform.js";
import type { Settings } from "../../../policy/settings.js";
import { wrongSourceIn } from "../../init/rules/source.js";
import { filterOf, RELAY_NAME, runsOnPush, type Workflow } from "../../init/rules/workflows.js";
import { type Diagnosis, orFine, problem, unchecked, warning } from "./diagnosis.js";
import { diagnoseTriggers, type WorkflowState } from "./workflows.js";

/** An App's permissions and webhook events. */
export interface Grants {
  permissions: Readonly<Record<string, unknown>>;
  events: readonly string[];
}

const LEVELS: readonly unknown[] = ["read", "write", "admin"];
/** GitHub's default `types` for `pull_request`. Every other event defaults to all of its types. */
const USUAL_PULL_TYPES = ["opened", "synchronize", "reopened"];

/** Without one of these Teamgate is only late, until the pull request's next event. An older setup lacks them. */
const OPTIONAL_EVENT = /^(pull_request_review_(comment|thread)\b|issue_comment of type edited)/;

function missingEvent(event: string, message: string, repair: string): Diagnosis {
  return (OPTIONAL_EVENT.test(event) ? warning : problem)("events", message, repair);
}

export function diagnoseGrants(granted: Grants, wanted: Grants, retries: number): Diagnosis[] {
  const where = "in the App's settings, under Permissions & events";
  return [
    ...lacking(granted.permissions, neededFor(wanted.permissions, retries)).map((one) =>
      problem(
        "permissions",
        `the App lacks the permission ${withEffect(one)}`,
        `grant it ${where}, then accept the change on the installation`,
      ),
    ),
    ...wanted.events
      .filter((event) => !granted.events.includes(event))
      .map((event) => missingEvent(event, `the App is not sent the event ${event}`, `subscribe to it ${where}`)),
  ];
}

export interface WorkflowNeeds {
  /** The workflow that Teamgate ships. */
  wanted: Workflow;
  branches: readonly string[];
  suites: readonly string[];
  settings: Settings;
  /** Null if the token cannot see them. */
  states: readonly WorkflowState[] | null;
  /** The setting `red-retries`. */
  retries: number;
}

/** Compares the workflows that run Teamgate, among all of the default branch, with the one that it ships. */
export function diagnoseWorkflows(all: readonly Workflow[], needs: WorkflowNeeds): Diagnosis[] {
  const running = all.filter(({ postsGates }) => postsGates);
  // A reviewer's workflow also runs Teamgate, so take the one with the most events.
  const [own] = running
    .filter(({ events }) => events.size > 1 || !events.has("schedule"))
    .toSorted((a, b) => b.events.size - a.events.size);
  if (!own)
    return [
      problem(
        "events",
        "no workflow on the default branch posts the gates",
        all.some(({ runsTeamgate }) => runsTeamgate)
          ? "take publish: false out of Teamgate's step"
          : "run teamgate init --workflow, and merge the files that it writes",
      ),
    ];

  const { path } = own;
  const events = missingTriggers(own, all, needs).map((what) =>
    missingEvent(what, `${path} does not run on ${what}`, `add it under on: in ${path}`),
  );
  const sources = all.flatMap(({ path, wrongSource }) => (wrongSource ? [wrongSourceIn(path, wrongSource)] : []));
  return [
    ...sources.map(({ message, repair }) => problem("events", message, repair)),
    ...diagnosePermissions(own, needs),
    ...orFine(
      [...events, ...diagnoseTriggers(own, all, needs.states, needs.settings)],
      "events",
      `${path} runs on every event that Teamgate needs`,
    ),
  ];
}

function diagnosePermissions({ path, permissions }: Workflow, { wanted, retries }: WorkflowNeeds): Diagnosis[] {
  const needed = neededFor(isRecord(wanted.permissions) ? wanted.permissions : {}, retries);
  if (permissions === undefined) {
    const repair = `add these under permissions: in ${path}: ${lacking({}, needed).join(", ")}`;
    return [
      unchecked(
        "permissions",
        `${path} has no permissions of its own, so they depend on the repository's settings`,
        repair,
      ),
    ];
  }
  const level = /^(read|write)-all$/.exec(String(permissions))?.[1];
  const granted = Object.fromEntries(Object.keys(needed).map((name) => [name, level ?? dig(permissions, name)]));
  const found = lacking(granted, needed).map((one) =>
    problem("permissions", `${path} lacks the permission ${withEffect(one)}`, `add it under permissions: in ${path}`),
  );
  return orFine(found, "permissions", `${path} has every permission that Teamgate needs`);
}

function missingTriggers(
  own: Workflow,
  all: readonly Workflow[],
  { wanted, branches, suites }: WorkflowNeeds,
): string[] {
  const types = [...wanted.events.keys()].flatMap((event) => {
    if (!own.events.has(event)) return [event];
    const heard = filterOf(own, event, "types") ?? (event === "pull_request" ? USUAL_PULL_TYPES : null);
    const missing = (filterOf(wanted, event, "types") ?? []).filter((type) => heard && !heard.includes(type));
    return missing.map((type) => `${event} of type ${type}`);
  });
  const pushes = own.events.has("push") ? branches.filter((branch) => !runsOnPush(own, branch)) : [];
  const listed = (filterOf(own, "workflow_run", "workflows") ?? []).filter(Boolean);
  const isListed = (name: string): boolean =>
    listed.some((pattern) => pattern.replace(/\\(.)/g, "$1") === name || picomatch.isMatch(name, pattern));
  const awaited = [...suites, RELAY_NAME].map((name) => name.toLowerCase());
  const runs = all.filter(
    ({ name }) => own.events.has("workflow_run") && awaited.includes(name.toLowerCase()) && !isListed(name),
  );
  return [
    ...types,
    ...pushes.map((branch) => `push to ${branch}`),
    ...runs.map(({ name }) => `workflow_run of ${name}`),
  ];
}

/** Only re-runs need to write to Actions. */
function neededFor(shipped: Grants["permissions"], retries: number): Grants["permissions"] {
  return retries > 0 ? shipped : { ...shipped, actions: "read" };
}

function withEffect(permission: string): string {
  return permission === "actions: write"
    ? `${permission}, so red-retries re-runs nothing and a flaky failure keeps its marker`
    : permission;
}

function lacking(granted: Grants["permissions"], wanted: Grants["permissions"]): string[] {
  return Object.entries(wanted)
    .filter(([name, level]) => LEVELS.indexOf(granted[name]) < LEVELS.indexOf(level))
    .map(([name, level]) => `${name}: ${level}`);
}
