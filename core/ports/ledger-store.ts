export type LedgerTip =
  | { kind: "unused" }
  /** The branch was deleted. `anchor` is its last commit, kept in a backup ref. */
  | { kind: "deleted"; anchor: string }
  | { kind: "at"; commit: string };

export interface LedgerStore {
  tip(): Promise<LedgerTip>;
  /** Only the branch's commit, which is enough to see whether it moved. */
  head(): Promise<string | null>;
  /** The latest commit that Teamgate is known to have written on top of this one, or else this one. Makes no call. */
  afterOwnWrites(commit: string): Promise<string>;
  read(commit: string, path: string): Promise<string | null>;
  /** The paths of the files directly in a folder. */
  list(commit: string, folder: string): Promise<string[]>;
  /** The paths of all files. */
  listAll(commit: string): Promise<string[]>;
  /**
   * Commits whole files on top of `onto`. Returns the new commit, or null if another writer moved the branch first.
   * Returns an empty string if ledger writes are off.
   */
  swap(onto: LedgerTip, files: ReadonlyMap<string, string>, message: string): Promise<string | null>;
}
