import type { Failure } from "../../report/failure.js";
import { isPassing } from "../attempt.js";
import { transact } from "../ledger/transact.js";
import { once } from "../once.js";
import type { Site } from "../site.js";
import { CommandRun } from "./command-run.js";

export async function runIssueCommands(site: Site, issue: number): Promise<void> {
  const commands = new CommandRun(
    site,
    issue,
    once(() => site.repo.threads.comments(issue)),
    null,
  );
  const failures: (Failure | null)[] = [site.broken];
  try {
    await commands.repairIfAsked();
    await transact(site, async (ledger) => {
      failures[1] = await commands.decide(ledger);
    });
  } finally {
    commands.followUp();
  }
  await commands.answer();
  for (const failure of failures) if (failure && isPassing(failure)) throw failure;
}
