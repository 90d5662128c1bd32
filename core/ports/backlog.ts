/** A suite's failure whose marker the ledger would not take. */
export interface UnrecordedRed {
  sha: string;
  suite: string;
  branch: string;
  repair: string;
}

/** Holds those failures while they are tried again, so that the gate does not pass meanwhile. */
export interface Backlog {
  list(): Promise<UnrecordedRed[]>;
  /** Only a `suites` job calls this, and those never overlap. */
  keep(reds: UnrecordedRed[]): Promise<void>;
}
