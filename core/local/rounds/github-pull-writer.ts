import type { Api } from "../../adapters/github/api.js";
import type { PullWriter } from "../system/ports/pull-writer.js";

export function pullWriterOf({ rest: { pulls }, where }: Api): PullWriter {
  return {
    open: async ({ branch, ...pull }) => (await pulls.create({ ...where, ...pull, head: branch })).data.number,

    merge: async (number, head) => {
      await pulls.merge({ ...where, pull_number: number, sha: head, merge_method: "merge" });
    },
  };
}
