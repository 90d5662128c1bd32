/** `maintain` includes admin. `none` includes read and triage. */
export type Role = "maintain" | "write" | "none";

export interface Account {
  /** Lower-cased. */
  login: string;
  isBot: boolean;
}
