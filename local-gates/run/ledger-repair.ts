import { GitHubError } from "../../core/adapters/github/client.js";
import { Failure } from "../../core/base/failure.js";
import { openRepoContext } from "../../core/context/repo-context.js";
import { type EventHeader, FORMAT, REPAIR } from "../../core/ledger/events.js";
import { LEDGER_BRANCH } from "../../core/ledger/paths.js";
import { type Repair, repairLedger } from "../../core/ledger/repair.js";
import { personActor } from "../../core/policy/actor.js";
import { isOwner } from "../../core/policy/commenter.js";
import type { Repository } from "../../core/ports/repository.js";
import type { LedgerRepairReport } from "../../schema/generated/reports/ledger-repair.js";
import type { Outcome } from "../cli/command.js";
import { connectWithToken, repositoryOn } from "../github.js";
import { readingHost } from "../hosted-context.js";

interface Flags {
  dryRun?: true;
  includeNewer?: true;
  repo?: string;
}

export async function ledgerRepair(files: string[], flags: Flags): Promise<Outcome> {
  const { dryRun = false, includeNewer = false } = flags;
  const stray = files.find((file) => !/^\w[\w/-]*\.jsonl$/.test(file));
  if (stray !== undefined)
    throw new Failure("invocation", `"${stray}" is not a file of the ledger`, "name one such as threads/0/0/7.jsonl");
  const repo = repositoryOn(await connectWithToken(flags.repo));
  const order = { paths: files.length > 0 ? files : null, includeNewer, dryRun };
  const repair = await repairLedger(repo.ledger, order, await headerOf(repo)).catch(explainRefusal);

  const outcome = outcomeOf(repair, dryRun);
  const json: LedgerRepairReport = { schema: { name: "teamgate.ledger-repair", version: 1 }, outcome, ...repair };
  return { exit: outcome, text: [...linesOf(repair, dryRun)].join("\n") || "The ledger needs no repair.", json };
}

function outcomeOf({ restored, quarantined, newer }: Repair, dryRun: boolean): LedgerRepairReport["outcome"] {
  const changes = restored || quarantined.length > 0;
  if (changes && dryRun) return "needed";
  if (newer.length > 0) return "newer";
  return changes ? "repaired" : "whole";
}

async function headerOf(repo: Repository): Promise<EventHeader> {
  const login = await repo.self();
  const context = await openRepoContext(readingHost(repo));
  const owner = context !== null && isOwner(login, await repo.roleOf(login), context.policy.settings);
  const at = new Date().toISOString();
  return { v: FORMAT, at, actor: personActor({ login }, owner), commit: null, source: `cli:${at}` };
}

function explainRefusal(error: unknown): never {
  if (!(error instanceof GitHubError) || ![403, 404, 409, 422].includes(error.status)) throw error;
  const repair = `if only the App may write the ledger, ask an owner to comment ${REPAIR} on any issue`;
  throw new Failure("github", error.message, repair);
}

function* linesOf({ restored, quarantined, newer }: Repair, dryRun: boolean): Iterable<string> {
  if (restored) yield `${dryRun ? "Would restore" : "Restored"} the branch ${LEDGER_BRANCH}`;
  for (const { file, line } of quarantined)
    yield `${dryRun ? "Would quarantine" : "Quarantined"} ${file}, line ${line}`;
  for (const { file, line } of newer)
    yield `${file}, line ${line}, is from a newer Teamgate: upgrade, or pass --include-newer`;
  if (dryRun) return;
  // The CLI does not update statuses itself, because a required check accepts only the App's.
  if (restored || quarantined.length > 0)
    yield "Statuses catch up at the next resync. To start one now, comment /teamgate recheck on any issue.";
  if (quarantined.length > 0)
    yield `A marker or waiver on a quarantined line no longer applies. Read those lines in the folder quarantine/ on ${LEDGER_BRANCH}.`;
}
