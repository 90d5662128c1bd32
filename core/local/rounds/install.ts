import type { InstallReport } from "../../../schema/generated/reports/install.js";
import { Failure } from "../../base/failure.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { type LocalContext, runShown, stopIfAborted } from "../checks/local-context.js";
import { withLock } from "../checks/slots.js";
import { runShell } from "../system/shell.js";
import { doneFailure } from "./done.js";
import { record, transact } from "./record.js";
import type { RoundHost } from "./round-host.js";
import type { InstallStarted, NewEvent } from "./rules/record.js";
import { directionOf, requireVersion, versionIn } from "./rules/versions.js";

export type Installation = Omit<InstallReport, "schema">;

export interface InstallRequest {
  version: string;
  /** The reason for installing an older version. */
  rollback?: string;
  /** Where `done.release` runs, if not in the main checkout. */
  checkedIn?: LocalContext;
}

export function install(host: RoundHost, request: InstallRequest): Promise<Installation> {
  const { version: to, rollback, checkedIn = host } = request;
  requireVersion(to);
  const [command, printVersion] = [commandOf(host, "install"), commandOf(host, "version")];
  return withLock(host, "install", async () => {
    const running = await runningVersion(host, printVersion);
    const isUnknown = running instanceof Failure;
    // A rollback must work even if the running version is too broken to print its number.
    if (isUnknown && rollback === undefined) throw running;
    const from = isUnknown ? null : running;
    const direction = isUnknown ? "back" : directionOf(from, to);
    if (direction === "same") return { outcome: "unchanged", from, to, message: `${to} is already running` };
    if (direction === "back" && rollback !== undefined) return run(host, command, { from, to, rollback });

    const older = `it is older than ${from}, which is running. To go back on purpose, run teamgate install ${to} --rollback <reason>`;
    const why = direction === "back" ? older : await doneFailure(host, checkedIn, "release", to);
    if (why === null) return run(host, command, { from, to, rollback: null });
    const message = `the install of ${to} was refused: ${why}`;
    await announce(host, { type: "install.refused", from, to, why: message }, message);
    return { outcome: "refused", from, to, message };
  });
}

async function run(
  host: RoundHost,
  command: string,
  step: Omit<InstallStarted, "v" | "at" | "type">,
): Promise<Installation> {
  const { from, to, rollback } = step;
  const started: NewEvent = { type: "install.started", ...step };
  const what = rollback ? `the rollback from ${from ?? "an unknown version"} to ${to}` : `the install of ${to}`;
  await (rollback ? announce(host, started, `${what} has begun: ${rollback}`) : record(host, started));
  // A valid version has no shell metacharacters, so it needs no quoting.
  const { code } = await runShown(host, command.replaceAll("{version}", to), host.home);
  if (code !== 0) {
    const message = `${what} failed: the round.install command exited with ${code}`;
    await announce(host, { type: "install.ended", ok: false }, message);
    return { outcome: "failed", from, to, message };
  }
  await record(host, { type: "install.ended", ok: true });
  return { outcome: rollback ? "rolled-back" : "installed", from, to, message: `${what} is done` };
}

function commandOf({ settings }: RoundHost, name: "install" | "version"): string {
  const command = settings.round[name];
  if (command) return command;
  throw new Failure("no-command", `the round.${name} command is not set`, `set it in ${SETTINGS_PATH}`);
}

/** Null if the command prints nothing. Ignores stderr, where a warning may mention other versions. */
async function runningVersion({ home, signal }: RoundHost, command: string): Promise<string | null | Failure> {
  const { code, tail } = await runShell(`{\n${command}\n} 2>/dev/null`, { cwd: home, signal });
  stopIfAborted(signal);
  const version = versionIn(tail);
  if (code === 0 && (version !== null || tail.trim() === "")) return version;
  const fault = code === 0 ? "printed no version" : `exited with ${code}`;
  const repair =
    "make it exit 0 and print the running version, or nothing if none is installed; --rollback works without it";
  return new Failure("version", `the running version is unknown: the round.version command ${fault}`, repair);
}

/** Records the event, and notifies the owner and the open round's lead. */
function announce(host: RoundHost, fact: NewEvent, message: string): Promise<void> {
  return transact(host, (journal) => {
    const key = `${fact.type} ${journal.now}`;
    journal.add(fact);
    journal.tell("owner", "install", `${key} owner`, message);
    if (journal.latest && !journal.latest.closed) journal.tell("lead", "install", `${key} lead`, message);
  });
}
