/** What one resync saves for the next. Losing it only costs extra API calls. */
export interface ResyncState {
  recall(): Promise<Record<string, string>>;
  keep(fingerprints: Record<string, string>): Promise<void>;
  /** The commit that the branch moved to from `before`, if a push webhook reported it. */
  pushFrom(branch: string, before: string): Promise<string | null>;
}
