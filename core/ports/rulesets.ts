export interface RequiredCheck {
  context: string;
  integration_id?: number;
}

/** Kept in GitHub's own format, so that unknown rules are saved back unchanged. */
export interface Rule {
  type: string;
  parameters?: { required_status_checks?: RequiredCheck[]; [other: string]: unknown };
}

export interface BypassActor {
  actor_type: string;
  actor_id?: number | null;
  bypass_mode?: string;
}

export interface Ruleset {
  /** Null until it is created. */
  id: number | null;
  name: string;
  isActive: boolean;
  include: string[];
  exclude: string[];
  rules: Rule[];
  /** Null when the token may not edit the ruleset, as GitHub then hides them. */
  bypass: BypassActor[] | null;
}

/** A repository's own rulesets. Writing one needs `administration: write`. */
export interface Rulesets {
  list(): Promise<{ id: number; name: string }[]>;
  get(id: number): Promise<Ruleset>;
  save(ruleset: Ruleset): Promise<void>;
}
