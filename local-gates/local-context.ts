import { join } from "node:path";
import { printable } from "../core/base/strings.js";
import { type LocalContext, stopIfAborted } from "../core/local/checks/local-context.js";
import { Clone } from "../core/local/system/git/clone.js";
import { HOOK_VARIABLES } from "../core/local/system/git/git.js";
import { LocalHistory } from "../core/local/system/git/local-history.js";
import { Locks } from "../core/local/system/locks.js";
import { interruptible } from "../core/local/system/processes.js";
import { placeOf } from "./place.js";
import { openProject, type Project } from "./project.js";
import { withFormerSeats } from "./signature-policy.js";
import { githubToken } from "./token.js";

/** Runs `work` in the current checkout. SIGINT, SIGTERM and SIGHUP abort `local.signal`. */
export function withLocalContext<T>(
  work: (local: LocalContext, project: Project) => Promise<T>,
  notesDir?: string,
  open: () => Promise<Project> = openProject,
): Promise<T> {
  // A closed terminal must not crash the clean-up.
  process.stderr.on("error", () => {});
  return interruptible(async (signal) => {
    try {
      const project = await open();
      for (const name of HOOK_VARIABLES) delete process.env[name];
      return await work(localContextFor(project, signal, notesDir), project);
    } catch (error) {
      // Ctrl-C also kills a running git command. Report the interruption instead of git's failure.
      stopIfAborted(signal);
      throw error;
    }
  });
}

/** For another worktree of the same repository, give `{ ...project, root }`. Progress goes to stderr. */
export function localContextFor(project: Project, signal: AbortSignal, notesDir?: string): LocalContext {
  const { root, mainRoot, policy } = project;
  const place = placeOf(project, notesDir);
  const { notes } = place;
  return {
    ...place,
    home: mainRoot,
    // The bundler puts every chunk in the same folder as the entry point.
    cli: join(import.meta.dirname, "teamgate.js"),
    locks: new Locks(notes),
    clone: new Clone(project, notes),
    history: new LocalHistory(root),
    policy: () => withFormerSeats(policy, project),
    github: githubToken() ? async () => (await (await import("./github.js")).connect()).results : null,
    signal,
    say: (line) => process.stderr.write(`${printable(line)}\n`),
    show: (output) => process.stderr.write(output),
  };
}
