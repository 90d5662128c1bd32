import type { InstallReport } from "../../../schema/generated/reports/install.js";
import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { type LocalContext, runShown, stopIfAborted } from "../checks/local-context.js";
import { withAnyLock } from "../checks/slots.js";
import { runShell } from "../system/shell.js";
import { doneFailure } from "./done.js";
import { record, transact } from "./record.js";
import type { RoundHost } from "./round-host.js";
import type { Journal } from "./rules/journal.js";
import type { NewEvent } from "./rules/record.js";
import { directionOf, requireVersion, versionIn } from "./rules/versions.js";

export type Installation = Omit<InstallReport, "schema">;

export interface InstallRequest {
  version: string;
  /** The reason for installing an older version. */
  rollback?: string;
  /** Where `done.release` runs, if not in the main checkout. */
  checkedIn?: LocalContext;
}

export function install(
  host: RoundHost,
  { version: to, rollback, checkedIn = host }: InstallRequest,
): Promise<Installation> {
  requireVersion(to);
  const [command, printVersion] = [commandOf(host, "install"), commandOf(host, "version")];
  return withAnyLock(host, ["install"], async () => {
    const running = await attempt(() => runningVersion(host, printVersion));
    // A rollback must work even if the running version is too broken to print its number.
    if (running instanceof Failure && (running.id !== "version" || rollback === undefined)) throw running;
    const from = running instanceof Failure ? null : running;
    const direction = running instanceof Failure ? "back" : directionOf(from, to);
    if (direction === "same") return { outcome: "unchanged", from, to, message: `${to} is already running` };

    const reason = direction === "back" ? (rollback ?? null) : null;
    const why =
      direction === "forward"
        ? await doneFailure(host, checkedIn, "release", to)
        : reason === null &&
          `it is older than ${from}, which is running. To go back on purpose, run teamgate install ${to} --rollback <reason>`;
    if (why) {
      const message = `the install of ${to} was refused: ${why}`;
      await announce(host, { type: "install.refused", from, to, why: message }, message);
      return { outcome: "refused", from, to, message };
    }
    return run(host, command, { from, to, reason });
  });
}

async function run(
  host: RoundHost,
  command: string,
  { from, to, reason }: { from: string | null; to: string; reason: string | null },
): Promise<Installation> {
  const started: NewEvent = { type: "install.started", from, to, rollback: reason };
  const what = reason === null ? `the install of ${to}` : `the rollback from ${from ?? "an unknown version"} to ${to}`;
  await (reason === null ? record(host, started) : announce(host, started, `${what} has begun: ${reason}`));
  // A valid version has no shell metacharacters, so it needs no quoting.
  const { code } = await runShown(host, command.replaceAll("{version}", to), host.home);
  if (code !== 0) {
    const message = `${what} failed: the round.install command exited with ${code}`;
    await announce(host, { type: "install.ended", ok: false }, message);
    return { outcome: "failed", from, to, message };
  }
  await record(host, { type: "install.ended", ok: true });
  return { outcome: reason === null ? "installed" : "rolled-back", from, to, message: `${what} is done` };
}

function commandOf({ settings }: RoundHost, name: "install" | "version"): string {
  const command = settings.round[name];
  if (command) return command;
  throw new Failure(
    "no-command",
    `the settings have no round.${name} command`,
    `set round.${name} in ${SETTINGS_PATH}`,
  );
}

/** Null if the command prints nothing. Ignores stderr, where a warning may mention other versions. */
async function runningVersion({ home, signal }: RoundHost, command: string): Promise<string | null> {
  const { code, tail } = await runShell(`{\n${command}\n} 2>/dev/null`, { cwd: home, signal });
  stopIfAborted(signal);
  const version = versionIn(tail);
  if (code === 0 && (version !== null || tail.trim() === "")) return version;
  const repair =
    "make it exit 0 and print the running version, or print nothing if none is installed yet; a rollback (--rollback <reason>) works without it";
  throw new Failure(
    "version",
    `the running version is unknown: the round.version command ${code === 0 ? "printed no version" : `exited with ${code}`}`,
    repair,
  );
}

/** Records the event, and notifies the owner and the open round's lead. */
function announce(host: RoundHost, fact: NewEvent, message: string): Promise<void> {
  return transact(host, (journal: Journal) => {
    const { round, now } = journal;
    const key = `${fact.type} ${now}`;
    journal.add(fact);
    journal.tell({ key: `${key} owner`, kind: "install", to: "owner", seat: null, message });
    if (round && !round.closed)
      journal.tell({ key: `${key} lead`, kind: "install", to: "lead", seat: round.start.lead, message });
  });
}
