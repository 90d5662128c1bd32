import type { FindingRaised } from "../../../schema/generated/ledger-event.js";
import { inParallel } from "../../base/in-parallel.js";
import { unique } from "../../base/lists.js";
import type { Change } from "../../ledger/events.js";
import type { FindingHistory } from "../../ledger/thread-record.js";
import type { ChangedFile, TreeEntry } from "../../ports/history.js";
import { pathsOf } from "./changed-files.js";

/** For each path that a change touches, a value that differs when the edit to it does. A rebase keeps it. */
export type FileVersions = ReadonlyMap<string, string>;

/** The files of the current change, and of earlier heads. A head that could not be read is left out. */
export interface FileHistory {
  now: FileVersions;
  byHead: ReadonlyMap<string, FileVersions>;
}

/** GitHub's patches leave out file modes, which `tree` supplies. */
export function fileVersionsOf(files: readonly ChangedFile[], tree: readonly TreeEntry[] = []): FileVersions {
  const modes = new Map(tree.map(({ path, mode }) => [path, mode]));
  return new Map(
    files.flatMap((file) => pathsOf(file).map((path) => [path, `${file.digest} ${modes.get(path)} ${file.from}`])),
  );
}

/** The commit that the finder read. */
export function raisedOn({ commit, change }: FindingRaised): string {
  return commit ?? change.head;
}

/** Undefined if no closure needs it. `versionsAt` gives null for a head that cannot be read. */
export async function fileHistoryOf(
  findings: readonly FindingHistory[],
  { head, isCurrent }: { head: string; isCurrent(change: Change): boolean },
  versionsAt: (head: string) => Promise<FileVersions | null>,
): Promise<FileHistory | undefined> {
  // These heads' files decide whether a closure of an earlier change still holds.
  const heads = findings.flatMap(({ raised, acts }) => {
    const last = acts.findLast(({ type }) => type === "finding.closed" || type === "finding.reopened");
    if (last?.type !== "finding.closed" || isCurrent(last.change)) return [];
    return [raisedOn(raised), last.change.head];
  });
  if (heads.length === 0) return undefined;
  const found = await inParallel(unique([head, ...heads]), async (one): Promise<[string, FileVersions][]> => {
    const versions = await versionsAt(one);
    return versions ? [[one, versions]] : [];
  });
  const byHead = new Map(found.flat());
  const now = byHead.get(head);
  return now && { now, byHead };
}
