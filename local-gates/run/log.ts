import { Failure } from "../../core/base/failure.js";
import { minuteOf } from "../../core/base/strings.js";
import { plain, t } from "../../core/base/text.js";
import { unreadableAt } from "../../core/ledger/events.js";
import { threadOf } from "../../core/ledger/paths.js";
import { nameOf } from "../../core/policy/actor.js";
import { eventText } from "../../core/queries/event-text.js";
import { type Log, readLog } from "../../core/queries/log.js";
import type { LogReport } from "../../schema/generated/reports/log.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";

export async function log(number: number | undefined, flags: { markers?: true; repo?: string }): Promise<Outcome> {
  if (number && flags.markers)
    throw new Failure("invocation", "a number and --markers cannot be combined", "give only one of them");
  const repo = await connect(flags.repo);
  const found = await readLog(repo.ledger, number ?? (flags.markers ? "markers" : "all"));
  const events = found.events.map(({ event, ...place }) => ({ ...place, event: { ...event } }));
  const json: LogReport = { schema: { name: "teamgate.log", version: 1 }, repository: repo.name, ...found, events };
  const faults = found.unreadable.map(({ file, line, why }) => unreadableAt(file, line, why));
  const lines = [...found.events.map(lineFor), ...faults.map(({ message, repair }) => `${message}; ${repair}`)];
  return { exit: faults.length > 0 ? "unreadable" : "printed", text: lines.join("\n") || "Nothing is recorded.", json };
}

function lineFor({ file, event }: Log["events"][number]): string {
  const thread = threadOf(file);
  return plain(t`${minuteOf(event.at)}  ${thread ? `#${thread} ` : ""}${nameOf(event.actor)} ${eventText(event)}`);
}
