import { mkdir, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { hasCode, type Notes } from "./notes.js";
import { startTimeOf } from "./processes.js";

export interface Lock {
  /** May be called again. */
  release(): Promise<void>;
}

/** Locks among processes. One whose owner has died is free. */
export interface Locks {
  tryLock(name: string): Promise<Lock | null>;
  isHeld(name: string): Promise<boolean>;
}

const RECLAIMED = "reclaimed-locks";
const KEEP_RECLAIMED_MS = 7 * 24 * 3600_000;
/** How long to remember that a lock's owner is alive. Waiters check often, and each check starts `ps`. */
const ALIVE_CACHE_MS = 1500;

/** A lock is a folder whose `owner` file gives a process id and when that process began. */
export function locksIn(notes: Notes): Locks {
  const seenAlive = new Map<string, number>();
  let self: Promise<string> | undefined;

  async function isAlive(owner: string | null): Promise<boolean> {
    if (owner === null) return false;
    if (Date.now() - (seenAlive.get(owner) ?? 0) < ALIVE_CACHE_MS) return true;
    const start = await startTimeOf(Number(/\d+/.exec(owner)?.[0] ?? 0));
    const recorded = /^started (.+)$/m.exec(owner)?.[1];
    const alive = start !== null && (!start || !recorded || start === recorded);
    if (alive) seenAlive.set(owner, Date.now());
    return alive;
  }

  /**
   * Frees a lock whose owner has died. Several processes may try at once. They all rename its folder to the same name,
   * so only the first succeeds, and a slower one cannot remove a lock that was acquired in the meantime.
   */
  async function reclaim(folder: string): Promise<boolean> {
    const path = join(notes.dir, folder);
    const identity = await identityOf(path);
    if (await isAlive(await notes.read(`${folder}/owner`))) return false;
    if (identity === null || identity !== (await identityOf(path))) return true;
    await mkdir(join(notes.dir, RECLAIMED), { recursive: true });
    await rename(path, join(notes.dir, RECLAIMED, identity)).catch((error: unknown) => {
      if (!hasCode(error, "ENOTEMPTY", "EEXIST", "ENOENT")) throw error;
    });
    return true;
  }

  return {
    isHeld: async (name) => isAlive(await notes.read(`${name}.lock/owner`)),

    async tryLock(name): Promise<Lock | null> {
      const folder = `${name}.lock`;
      self ??= startTimeOf(process.pid).then((start) => `${process.pid}\nstarted ${start ?? ""}\n`);
      const owner = await self;
      if (!(await notes.create(folder, { owner }))) {
        if (!(await reclaim(folder)) || !(await notes.create(folder, { owner }))) return null;
        await removeOldReclaimed(notes);
      }
      let released: Promise<void> | undefined;
      return { release: () => (released ??= notes.remove(folder)) };
    },
  };
}

async function identityOf(path: string): Promise<string | null> {
  const found = await stat(path, { bigint: true }).catch(() => null);
  return found && `${found.ino}-${found.ctimeNs}`;
}

async function removeOldReclaimed(notes: Notes): Promise<void> {
  for (const name of await notes.list(RECLAIMED)) {
    const moved = await stat(join(notes.dir, RECLAIMED, name)).catch(() => null);
    if (moved && Date.now() - moved.ctimeMs > KEEP_RECLAIMED_MS) await notes.remove(`${RECLAIMED}/${name}`);
  }
}
