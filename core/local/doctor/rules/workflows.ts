import picomatch from "picomatch";
import type { Settings } from "../../../policy/settings.js";
import { wrongSourcesIn } from "../../init/rules/source.js";
import {
  awaitedAmong,
  filterOf,
  needsEveryPass,
  PASS_FILTER,
  RELAY_NAME,
  runsOnPush,
  type Workflow,
} from "../../init/rules/workflows.js";
import { lacking, missingEvent, missingPermission } from "./access.js";
import { type Diagnosis, hidden, orFine, problem, unchecked, warning } from "./diagnosis.js";

export interface Workflows {
  /** Those of the default branch. */
  all: readonly Workflow[];
  /** The one that Teamgate ships. */
  wanted: Workflow;
  /** What GitHub says of each: `active`, or why it is disabled. Null if the token cannot see that. */
  states: readonly { path: string; state: string }[] | null;
  branches: readonly string[];
  settings: Settings;
}

/** GitHub's default `types` for `pull_request`. Every other event defaults to all of its types. */
const USUAL_PULL_TYPES = ["opened", "synchronize", "reopened"];
const INIT = "run teamgate init --workflow, and merge the files that it writes";

/** Compares the workflows that run Teamgate with the one that it ships. */
export function diagnoseWorkflows(workflows: Workflows): Diagnosis[] {
  const { all } = workflows;
  // A reviewer's workflow also runs Teamgate, so take the one with the most events.
  const [own] = all
    .filter(({ postsGates, events }) => postsGates && (events.size > 1 || !events.has("schedule")))
    .toSorted((a, b) => b.events.size - a.events.size);
  if (!own) {
    const repair = all.some(({ runsTeamgate }) => runsTeamgate) ? "take publish: false out of Teamgate's step" : INIT;
    return [problem("events", "no workflow on the default branch posts the gates", repair)];
  }
  const { path } = own;
  const events = missingTriggers(own, workflows).map((what) =>
    missingEvent(what, `${path} does not run on ${what}`, `add it under on: in ${path}`),
  );
  return [
    ...wrongSourcesIn(all).map(({ message, repair }) => problem("events", message, repair)),
    ...diagnosePermissions(own, workflows),
    ...orFine(
      [...events, ...otherObstacles(own, workflows)],
      "events",
      `${path} runs on every event that Teamgate needs`,
    ),
  ];
}

function diagnosePermissions({ path, permissions }: Workflow, { wanted, settings }: Workflows): Diagnosis[] {
  const missing = lacking(permissions, wanted.permissions, settings);
  if (permissions === undefined) {
    const message = `${path} has no permissions of its own, so they depend on the repository's settings`;
    return [unchecked("permissions", message, `add these under permissions: in ${path}: ${missing.join(", ")}`)];
  }
  const found = missing.map((one) => missingPermission(path, one, `add it under permissions: in ${path}`));
  return orFine(found, "permissions", `${path} has every permission that Teamgate needs`);
}

function missingTriggers(own: Workflow, { all, wanted, branches, settings }: Workflows): string[] {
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
  const awaited = own.events.has("workflow_run") ? awaitedAmong(all, settings, [RELAY_NAME]) : [];
  const runs = awaited.filter((name) => !isListed(name));
  return [...types, ...pushes.map((branch) => `push to ${branch}`), ...runs.map((name) => `workflow_run of ${name}`)];
}

/** Finds what keeps Teamgate's workflows from running, although `own`, the main one, lists the right events. */
function* otherObstacles(own: Workflow, { all, states, settings }: Workflows): Iterable<Diagnosis> {
  const relay = all.filter(({ name }) => name === RELAY_NAME);
  const scheduled = all.filter(({ postsGates, events }) => postsGates && events.has("schedule"));
  if (relay.length === 0)
    yield problem("events", `there is no workflow "${RELAY_NAME}", so forks and Dependabot get no result`, INIT);
  if (scheduled.length === 0)
    yield problem("events", "no workflow runs Teamgate on a schedule, so a lost event leaves a result stale", INIT);
  if (scheduled.includes(own)) {
    const message = `${own.path} has a schedule, so in a public repository GitHub disables all of it after 60 idle days`;
    yield warning("events", message, `delete its schedule, then ${INIT}`);
  }
  if (own.skipsPasses && needsEveryPass(settings)) {
    const message = `${own.path} skips checks that pass outside the default branch, but your setting done.change or integration depends on them`;
    yield problem("events", message, `delete the lines of its if: that hold ${PASS_FILTER}`);
  }
  if (!states) yield hidden("events", "whether the workflows are enabled");
  for (const { path, state } of states ?? []) {
    if (state === "active" || ![own, ...relay, ...scheduled].some((workflow) => workflow.path === path)) continue;
    const why = state === "disabled_inactivity" ? " after 60 days without activity" : "";
    yield problem("events", `${path} was disabled${why}`, `run gh workflow enable ${path.split("/").at(-1)}`);
  }
}
