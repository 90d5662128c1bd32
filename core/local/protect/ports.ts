import type { HostedCommit } from "../../ports/commit.js";
import type { Ruleset, Rulesets } from "../../ports/rulesets.js";
import type { Grants } from "../doctor/rules/access.js";
import type { BranchRuleset, ClassicProtection } from "../doctor/rules/protection.js";
import type { Squash } from "../doctor/rules/team.js";
import type { WorkflowState } from "../doctor/rules/workflows.js";

export interface App extends Grants {
  id: number;
  slug: string;
}

/** Reads and edits a repository's GitHub settings. Null means that the token cannot see the value. */
export interface Administration {
  /** The repository's own ruleset of this name, if it has one. */
  rulesetNamed(name: string): Promise<Ruleset | undefined>;
  rulesets: Rulesets;
  deleteRuleset(ruleset: Ruleset): Promise<void>;
  /** The active rulesets on a branch, which need not exist. The organization's are among them. */
  rulesetsOn(branch: string): Promise<BranchRuleset[] | null>;
  classicOn(branch: string): Promise<ClassicProtection | null>;
  /** An App, with the permissions and events that it requests. */
  app(slug: string): Promise<App | null>;
  /** The Apps installed in the organization and not suspended, with what each was granted. */
  installations(): Promise<App[] | null>;
  squash(): Promise<Squash | null>;
}

/** Reads a repository's recent activity. Null means that the token cannot see the value. */
export interface Activity {
  /** Newest first. */
  commits(tip: string): Promise<HostedCommit[]>;
  pulls(): Promise<{ number: number; opener: string; body: string }[] | null>;
  /** The bots that wrote a review on one of the latest pull requests. */
  reviewingBots(): Promise<string[] | null>;
  workflows(): Promise<WorkflowState[] | null>;
  /** Who made each deployment of the last `count` commits up to `tip`. */
  deployers(tip: string, count: number): Promise<string[] | null>;
  /** Whether a workflow of this name ever ran for a branch, and not for a pull request. */
  hasWorkflowRun(name: string, branch: string): Promise<boolean | null>;
}
