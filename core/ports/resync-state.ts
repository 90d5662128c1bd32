/** What one resync leaves for the next. It may be lost at any time, which costs calls and nothing else. */
export interface ResyncState {
  recall(): Promise<Record<string, string>>;
  keep(fingerprints: Record<string, string>): Promise<void>;
  /** Where a push that a webhook told of took a branch from this commit. */
  pushFrom(branch: string, before: string): Promise<string | null>;
}
