import { join, resolve } from "node:path";
import { worktreeAt } from "../core/adapters/git/worktree.js";
import { notesAt } from "../core/adapters/machine/notes.js";
import type { Place } from "../core/flows/local/branches.js";
import type { Notes } from "../core/flows/ports/machine.js";
import { envOptionsOf } from "../core/paces/knobs.js";
import type { Project } from "./project.js";

export function placeOf(
  { root, commonDir, policy: { settings } }: Project,
  notesDir?: string,
): Place & { notes: Notes } {
  const envOptions = envOptionsOf(process.env);
  const notes = notesAt(resolve(notesDir ?? envOptions.notes ?? join(commonDir, "teamgate")));
  return {
    worktree: worktreeAt(root, settings.gates.junit),
    settings,
    envOptions,
    notes,
    // The round's code is loaded only where there has been one.
    roundBranch: async () =>
      (await notes.list("rounds")).length === 0
        ? null
        : (await import("../core/flows/round/record.js")).openBranch({ notes }),
  };
}
