/** Notes that are not written to again are gone after this long. */
export const ENTRY_TTL_MS = 7 * 86_400_000;

export interface Window {
  name: string;
  ms: number;
  limit: number;
}

/** What replicas share besides the queue. A resync makes up for losing all of it. */
export interface Store {
  read(key: string): Promise<Record<string, string>>;
  write(key: string, field: string, value: string): Promise<void>;
  erase(key: string, field: string): Promise<void>;
  /** Spends `cost` if the sliding window is not full, and gives 0. Otherwise gives the milliseconds until it has room. */
  spend(window: Window, cost: number): Promise<number>;
}
