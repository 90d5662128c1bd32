export type LedgerTip =
  | { kind: "unused" }
  /** The branch is gone, and the anchor remembers its last commit. */
  | { kind: "deleted"; anchor: string }
  | { kind: "at"; commit: string };

export interface LedgerStore {
  tip(): Promise<LedgerTip>;
  /** The branch's commit alone, which is enough to see that it moved. */
  head(): Promise<string | null>;
  read(commit: string, path: string): Promise<string | null>;
  /** The paths of the files directly in a folder. */
  list(commit: string, folder: string): Promise<string[]>;
  /** The paths of all files. */
  listAll(commit: string): Promise<string[]>;
  /**
   * Commits whole files on top of the tip that was read. Gives the new commit, or null after a lost race.
   * A host that does not write the ledger gets an empty string.
   */
  swap(onto: LedgerTip, files: ReadonlyMap<string, string>, message: string): Promise<string | null>;
}
