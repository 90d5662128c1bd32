import type { Settings } from "../../../policy/settings.js";
import { needsEveryPass, PASS_FILTER, RELAY_NAME, type Workflow } from "../../init/rules/workflows.js";
import { AS_ADMIN, type Diagnosis, problem, unchecked, warning } from "./diagnosis.js";

/** What GitHub says of a workflow: `active`, or why it is disabled. */
export interface WorkflowState {
  path: string;
  state: string;
}

const INIT = "run teamgate init --workflow, and merge the files that it writes";

/** Finds what keeps Teamgate's workflows from running, although `own`, the main one, lists the right events. */
export function diagnoseTriggers(
  own: Workflow,
  all: readonly Workflow[],
  states: readonly WorkflowState[] | null,
  settings: Settings,
): Diagnosis[] {
  const { path } = own;
  const relay = all.filter(({ name }) => name === RELAY_NAME);
  const scheduled = all.filter(({ postsGates, events }) => postsGates && events.has("schedule"));
  const found: Diagnosis[] = [];
  if (relay.length === 0)
    found.push(
      problem(
        "events",
        `there is no workflow "${RELAY_NAME}", so pull requests from forks and Dependabot get no result`,
        INIT,
      ),
    );
  if (scheduled.length === 0)
    found.push(
      problem(
        "events",
        "no workflow runs Teamgate on a schedule, so a result stays out of date if GitHub loses an event",
        INIT,
      ),
    );
  if (scheduled.includes(own)) {
    const message = `${path} has a schedule, so in a public repository GitHub disables all of it after 60 idle days`;
    found.push(warning("events", message, `delete its schedule, then ${INIT}`));
  }
  if (own.skipsPasses && needsEveryPass(settings)) {
    const message = `${path} skips checks that pass outside the default branch, but your setting done.change or integration depends on them`;
    found.push(problem("events", message, `delete the lines of its if: that hold ${PASS_FILTER}`));
  }
  if (!states) found.push(unchecked("events", "this token cannot see whether the workflows are enabled", AS_ADMIN));
  for (const { path, state } of states ?? []) {
    if (state === "active" || ![own, ...relay, ...scheduled].some((workflow) => workflow.path === path)) continue;
    const why = state === "disabled_inactivity" ? " after 60 days without activity" : "";
    found.push(problem("events", `${path} was disabled${why}`, `run gh workflow enable ${path.split("/").at(-1)}`));
  }
  return found;
}
