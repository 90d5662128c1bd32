/** A suite's failure whose marker could not be written to the ledger. */
export interface UnrecordedFailure {
  sha: string;
  suite: string;
  branch: string;
  repair: string;
}

/** Holds those failures while the write is retried, so that the red-marker gate does not pass meanwhile. */
export interface UnrecordedFailures {
  list(): Promise<UnrecordedFailure[]>;
  /** Only a `suites` job calls this, and those never overlap. */
  keep(reds: UnrecordedFailure[]): Promise<void>;
}
