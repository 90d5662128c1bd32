import { setTimeout as sleep } from "node:timers/promises";
import type { ShareRead } from "../core/adapters/github/api.js";

const GATHER_MS = 60;

/**
 * While many jobs run, a read waits a moment, and the jobs that want the same thing meanwhile share its call. Nobody
 * joins a call that was already sent, because its answer could be older than that job's own last write.
 */
export function sharedReads(isBusy: () => boolean): ShareRead {
  const unsent = new Map<string, Promise<string>>();
  return async (key, read) => {
    if (!unsent.has(key) && !isBusy()) return read();
    const send = async (): Promise<string> => {
      await sleep(GATHER_MS);
      unsent.delete(key);
      return JSON.stringify(await read());
    };
    const answer = unsent.get(key) ?? send();
    unsent.set(key, answer);
    return JSON.parse(await answer);
  };
}
