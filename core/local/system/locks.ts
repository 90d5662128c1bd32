import { mkdir, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import { hasCode, type Notes } from "./notes.js";
import { startTimeOf } from "./processes.js";

const RECLAIMED = "reclaimed-locks";
const KEEP_RECLAIMED_MS = 7 * 24 * 3600_000;
/** How long to remember that a lock's owner is alive. Waiters check often, and each check starts `ps`. */
const ALIVE_CACHE_MS = 1500;

/** Locks between processes. Each is a folder with its owner's process id and start time, and is free once that dies. */
export class Locks {
  private readonly seenAlive = new Map<string, number>();
  private self: Promise<string> | undefined;

  constructor(private readonly notes: Notes) {}

  private async isAlive(owner: string | null): Promise<boolean> {
    if (owner === null) return false;
    if (Date.now() - (this.seenAlive.get(owner) ?? 0) < ALIVE_CACHE_MS) return true;
    const start = await startTimeOf(Number(/\d+/.exec(owner)?.[0] ?? 0));
    const recorded = /^started (.+)$/m.exec(owner)?.[1];
    const alive = start !== null && (!start || !recorded || start === recorded);
    if (alive) this.seenAlive.set(owner, Date.now());
    return alive;
  }

  /**
   * Frees a lock whose owner has died. Several processes may try at once. They all rename its folder to the same name,
   * so only the first succeeds, and a slower one cannot remove a lock that was acquired in the meantime.
   */
  private async reclaim(folder: string): Promise<boolean> {
    const path = join(this.notes.dir, folder);
    const identity = await identityOf(path);
    if (await this.isAlive(await this.notes.read(`${folder}/owner`))) return false;
    if (identity === null || identity !== (await identityOf(path))) return true;
    await mkdir(join(this.notes.dir, RECLAIMED), { recursive: true });
    await rename(path, join(this.notes.dir, RECLAIMED, identity)).catch((error: unknown) => {
      if (!hasCode(error, "ENOTEMPTY", "EEXIST", "ENOENT")) throw error;
    });
    return true;
  }

  async isHeld(name: string): Promise<boolean> {
    return this.isAlive(await this.notes.read(`${name}.lock/owner`));
  }

  /** Null if the lock is held. Otherwise it is released at the end of the `await using` block. */
  async tryLock(name: string): Promise<AsyncDisposable | null> {
    const folder = `${name}.lock`;
    this.self ??= startTimeOf(process.pid).then((start) => `${process.pid}\nstarted ${start ?? ""}\n`);
    const owner = await this.self;
    if (!(await this.notes.create(folder, { owner }))) {
      if (!(await this.reclaim(folder)) || !(await this.notes.create(folder, { owner }))) return null;
      await removeOldReclaimed(this.notes);
    }
    return { [Symbol.asyncDispose]: () => this.notes.remove(folder) };
  }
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
