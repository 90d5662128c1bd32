/** A suite's failure whose marker the ledger would not take. */
export interface UnrecordedFailure {
  sha: string;
  suite: string;
  branch: string;
  repair: string;
}

/** Holds those failures while they are tried again, so that the gate does not pass meanwhile. */
export interface UnrecordedFailures {
  list(): Promise<UnrecordedFailure[]>;
  /** Only a `suites` job calls this, and those never overlap. */
  keep(reds: UnrecordedFailure[]): Promise<void>;
}
