import type { Api } from "../../adapters/github/api.js";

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

export function pullWriterOf({ rest: { pulls }, where }: Api): PullWriter {
  return {
    open: async ({ branch, ...pull }) => (await pulls.create({ ...where, ...pull, head: branch })).data.number,

    merge: async (number, head) => {
      await pulls.merge({ ...where, pull_number: number, sha: head, merge_method: "merge" });
    },
  };
}
