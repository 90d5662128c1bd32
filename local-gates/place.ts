import { join, resolve } from "node:path";
import type { WorktreeContext } from "../core/local/checks/branches.js";
import { envOptionsOf } from "../core/local/checks/rules/env-options.js";
import { Worktree } from "../core/local/system/git/worktree.js";
import { Notes } from "../core/local/system/notes.js";
import type { Project } from "./project.js";

export function placeOf(
  { root, commonDir, policy: { settings } }: Project,
  notesDir?: string,
): WorktreeContext & { notes: Notes } {
  const envOptions = envOptionsOf(process.env);
  const notes = new Notes(resolve(notesDir ?? envOptions.notes ?? join(commonDir, "teamgate")));
  return {
    worktree: new Worktree(root, settings.gates.junit),
    settings,
    envOptions,
    notes,
    // Import the round code only if a round was ever started, to keep start-up fast.
    async roundBranch(): Promise<string | null> {
      if ((await notes.list("rounds")).length === 0) return null;
      const { roundIfOpen } = await import("../core/local/rounds/record.js");
      return (await roundIfOpen({ notes }))?.start.branch ?? null;
    },
  };
}
