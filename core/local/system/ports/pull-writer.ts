export interface NewPull {
  branch: string;
  base: string;
  title: string;
  body: string;
}

/** The two writes that only a round makes. After a failure, either may have happened all the same. */
export interface PullWriter {
  open(pull: NewPull): Promise<number>;
  /** As a merge commit, and only while this is the head. */
  merge(number: number, head: string): Promise<void>;
}
