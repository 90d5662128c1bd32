import { Failure, Refusal } from "../base/failure.js";
import { clipped } from "../base/strings.js";
import type { Job } from "../context/job.js";
import { threadPath } from "../ledger/paths.js";
import { WITHHELD } from "../policy/redact.js";
import type { CommandContext } from "./command-context.js";
import { runMarkerCommand } from "./marker-commands.js";
import { reviewCommandEvents, waiverEvent } from "./pull-commands.js";
import { signingEvent } from "./sign-command.js";
import type { Command } from "./table.js";

/** A parser's message can quote the whole comment. */
const LONGEST_REFUSAL = 4000;

/** Every command but `recheck` and `help`, which change nothing. */
export type Recorded = Exclude<Command, { name: "recheck" | "help" }>;

/** Adds what the command does, or its refusal, to the thread's file. Either way it never runs again. */
export async function runCommand(
  command: Recorded,
  commandContext: CommandContext,
  comment: string,
): Promise<{ refusal: string | null; jobs: Job[] }> {
  const { context, ledger, header, thread, pr } = commandContext;
  try {
    return { refusal: null, jobs: await perform(command, commandContext) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    await requireSameHead(commandContext);
    const name = command.name === "invalid" ? command.meant : command.name;
    // A quoted fragment of a forbidden line may be too short for its pattern to know it.
    const unquoted = context.redact(comment) === comment ? error.message : error.message.replace(/"[^\n]*"/g, WITHHELD);
    const [why, holds_review] = [clipped(context.redact(unquoted), LONGEST_REFUSAL), name === "review" && pr !== null];
    await ledger.add(threadPath(thread), { ...header, type: "command.refused", command: name, why, holds_review });
    return { refusal: why, jobs: [] };
  }
}

/** The comments are read after the pull request, so one may be about a head that this job never saw. */
async function requireSameHead({ context, thread, pr }: CommandContext): Promise<void> {
  if (pr && (await context.repo.pulls.get(thread))?.head.sha !== pr.pull.head.sha)
    throw new Failure("github", "the head moved while the comments were being read");
}

async function perform(command: Recorded, commandContext: CommandContext): Promise<Job[]> {
  const { ledger, header, thread } = commandContext;
  const path = threadPath(thread);
  const accepted = async (jobs: Job[]): Promise<Job[]> => {
    await ledger.add(path, { ...header, type: "command.accepted", command: command.name });
    return jobs;
  };
  switch (command.name) {
    case "invalid":
      throw new Refusal(command.why);
    case "repair":
      if (!header.actor.owner)
        throw new Refusal(commandContext.whyUnidentified ?? "only an owner can repair the ledger");
      return accepted([{ kind: "resync" }]);
    case "red":
    case "claim":
    case "fix":
    case "clear":
      return accepted(await runMarkerCommand(command, commandContext));
    case "sign":
      await ledger.add(path, await signingEvent(command, commandContext));
      return [];
    case "waive":
      await ledger.add(path, await waiverEvent(command, commandContext));
      return [];
    default: {
      const events = await reviewCommandEvents(command, commandContext);
      await ledger.add(path, ...events);
      return events.length > 0 ? [] : accepted([]);
    }
  }
}
