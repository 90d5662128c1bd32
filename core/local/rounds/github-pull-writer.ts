import type { Api } from "../../adapters/github/api.js";

export interface NewPull {
  branch: string;
  base: string;
  title: string;
  body: string;
}

/** The two writes that only a round makes. After a failure, either may have happened all the same. */
export class PullWriter {
  constructor(private readonly api: Api) {}

  async open({ branch, ...pull }: NewPull): Promise<number> {
    return (await this.api.rest.pulls.create({ ...this.api.where, ...pull, head: branch })).data.number;
  }

  /** As a merge commit, and only while this is the head. */
  async merge(number: number, head: string): Promise<void> {
    await this.api.rest.pulls.merge({ ...this.api.where, pull_number: number, sha: head, merge_method: "merge" });
  }
}
