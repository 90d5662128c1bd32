import type { LedgerStore, LedgerTip } from "../ports/ledger-store.js";
import { Ledger } from "./ledger.js";
import { type Decide, retryOnConflict, type WriteTogether } from "./transact.js";

interface Waiting {
  store: LedgerStore;
  /** What `decide` added when it ran, before this write's turn came. */
  draft: Ledger;
  decide: Decide;
  resolve(saved: Ledger): void;
  reject(error: unknown): void;
}

/** Writes one repository's ledger, one commit at a time. Whatever arrives meanwhile goes into the next commit together. */
export class LedgerWriter {
  private readonly waiting: Waiting[] = [];
  private isWriting = false;

  /** `exclusively` keeps other processes' writers out while a commit is made. */
  constructor(private readonly exclusively: (write: () => Promise<void>) => Promise<void>) {}

  readonly write: WriteTogether = (store, draft, decide) =>
    new Promise((resolve, reject) => {
      this.waiting.push({ store, draft, decide, resolve, reject });
      if (!this.isWriting) void this.writeAll();
    });

  private async writeAll(): Promise<void> {
    this.isWriting = true;
    while (this.waiting.length > 0) {
      let batch: Waiting[] | undefined;
      try {
        await this.exclusively(() => {
          batch = this.waiting.splice(0);
          return commitTogether(batch);
        });
      } catch (error) {
        for (const { reject } of batch ?? this.waiting.splice(0)) reject(error);
      }
    }
    this.isWriting = false;
  }
}

async function commitTogether(batch: readonly Waiting[]): Promise<void> {
  const [first] = batch;
  if (!first) return;
  const { store, draft } = first;
  // The first attempt saves a call by reusing the draft's tip. GitHub refuses the commit if someone else has moved it.
  const drafted = await draft.tip();
  let known: LedgerTip | undefined =
    drafted.kind === "at" ? { kind: "at", commit: await store.afterOwnWrites(drafted.commit) } : undefined;
  const saved = await retryOnConflict(async () => {
    const together = new Ledger(store, known);
    known = undefined;
    const drafts = new Map<Waiting, Ledger | { error: unknown }>();
    for (const waiting of batch) drafts.set(waiting, await join(together, waiting).catch((error) => ({ error })));
    return (await together.save()) ? drafts : null;
  });
  for (const [{ resolve, reject }, outcome] of saved) {
    if ("error" in outcome) reject(outcome.error);
    else resolve(outcome);
  }
}

/** Adds a draft's events. It is decided again if a file that it read has changed, also by an earlier draft. */
async function join(together: Ledger, { store, draft, decide }: Waiting): Promise<Ledger> {
  let current = draft;
  if (!(await draft.readsTheSameIn(together))) {
    current = new Ledger(store, together);
    await decide(current);
  }
  await together.include(current);
  return current;
}
