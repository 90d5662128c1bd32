import type { PullWriter } from "../../flows/ports/pull-writer.js";
import type { Api } from "./api.js";

export function pullWriterOf({ rest: { pulls }, where }: Api): PullWriter {
  return {
    open: async ({ branch, ...pull }) => (await pulls.create({ ...where, ...pull, head: branch })).data.number,

    merge: async (number, head) => {
      await pulls.merge({ ...where, pull_number: number, sha: head, merge_method: "merge" });
    },
  };
}
