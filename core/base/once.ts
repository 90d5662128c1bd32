/** Calls `load` on first use and caches the promise, so that a job makes only the API calls it needs. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loaded: Promise<T> | undefined;
  return () => (loaded ??= load());
}

export function onceEach<K, T>(load: (key: K) => T): (key: K) => T {
  const loaded = new Map<K, T>();
  return (key) => {
    const value = loaded.get(key) ?? load(key);
    loaded.set(key, value);
    return value;
  };
}

/** For a read that is started early and may never be awaited. Its failure reaches only those who await it. */
export function inBackground<T>(read: Promise<T>): Promise<T> {
  read.catch(() => {});
  return read;
}
