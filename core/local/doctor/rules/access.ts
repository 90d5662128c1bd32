import { dig, isRecord } from "../../../base/documents/conform.js";
import type { Settings } from "../../../policy/settings.js";
import type { App } from "../../protect/administration.js";
import type { Poster } from "../../protect/rules/rulesets.js";
import { type Diagnosis, problem, unchecked, warning } from "./diagnosis.js";

export type Grants = Pick<App, "permissions" | "events">;

const LEVELS: readonly unknown[] = ["read", "write", "admin"];
/** Without one of these Teamgate is only late, until the pull request's next event. An older setup lacks them. */
const OPTIONAL_EVENT = /^(pull_request_review_(comment|thread)\b|issue_comment of type edited)/;

export function diagnoseGrants(granted: Grants, wanted: Grants, settings: Settings): Diagnosis[] {
  const where = "in the App's settings, under Permissions & events";
  const grant = `grant it ${where}, then accept the change on the installation`;
  const permissions = lacking(granted.permissions, wanted.permissions, settings);
  const events = wanted.events.filter((event) => !granted.events.includes(event));
  return [
    ...permissions.map((permission) => missingPermission("the App", permission, grant)),
    ...events.map((event) => missingEvent(event, `the App is not sent the event ${event}`, `subscribe to it ${where}`)),
  ];
}

/** The permissions that are wanted and not granted, each as `name: level`. `granted` may be `read-all` or `write-all`. */
export function lacking(granted: unknown, wanted: unknown, { policies }: Settings): string[] {
  const forAll = /^(read|write)-all$/.exec(String(granted))?.[1];
  const needed = { ...(isRecord(wanted) && wanted) };
  // Only re-runs need to write to Actions.
  if (policies["red-retries"] === 0) needed.actions = "read";
  return Object.entries(needed)
    .filter(([name, level]) => LEVELS.indexOf(forAll ?? dig(granted, name)) < LEVELS.indexOf(level))
    .map(([name, level]) => `${name}: ${level}`);
}

export function missingPermission(who: string, permission: string, repair: string): Diagnosis {
  const effect =
    permission === "actions: write" ? ", so red-retries re-runs nothing and a flaky failure keeps its marker" : "";
  return problem("permissions", `${who} lacks the permission ${permission}${effect}`, repair);
}

export function missingEvent(event: string, message: string, repair: string): Diagnosis {
  return (OPTIONAL_EVENT.test(event) ? warning : problem)("events", message, repair);
}

export function accessUnchecked(why: string, repair: string): Diagnosis[] {
  return [unchecked("permissions", why, repair), unchecked("events", why, repair)];
}

export function postedTwice(workflow: string, poster: Poster | null): Diagnosis {
  const message = `both the App and ${workflow} publish the gates, so a command can be answered twice`;
  if (poster?.kind === "action") return warning("events", message, "uninstall the App from this repository");
  return warning("events", message, `give Teamgate's step in ${workflow} the input publish: false`);
}
