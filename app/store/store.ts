/** An entry expires this long after its last write. */
export const ENTRY_TTL_MS = 7 * 86_400_000;

export interface Window {
  name: string;
  ms: number;
  limit: number;
}

/** The state that replicas share besides the queue. If it is lost, a resync rebuilds it. */
export interface Store {
  read(key: string): Promise<Record<string, string>>;
  write(key: string, field: string, value: string): Promise<void>;
  erase(key: string, field: string): Promise<void>;
  /** Spends `cost` and returns 0, unless the sliding window is full. Then returns the milliseconds to wait. */
  spend(window: Window, cost: number): Promise<number>;
  /** Runs `work` while no other replica holds `key`. */
  exclusively(key: string, work: () => Promise<void>): Promise<void>;
}
