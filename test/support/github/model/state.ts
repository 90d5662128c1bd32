import type { Identity, ObjectStore } from "../git/object-store.js";
import type { World } from "./world.js";

/** Free-form JSON, whose shape GitHub's schemas check at run time. */
export type Json = ReturnType<typeof JSON.parse>;
export type Role = "admin" | "maintain" | "write" | "triage" | "read" | "none";
export type Permissions = Record<string, string>;
export type App = { id: number; slug: string };
export type Installation = { id: number; account: string; repos: Set<Repo> };

export type Actor = {
  kind: "anonymous" | "user" | "app" | "installation" | "workflow";
  login: string;
  app?: App;
  permissions?: Permissions;
  repos?: Set<Repo>;
  /** Callers with the same budget share one rate limit. */
  budget?: string;
  /** What is left of that limit, for the route that reports it. */
  rates?: Record<string, Record<string, number>>;
};

/** `order` breaks ties between changes made within one second. */
export type Stamped = { created: string; updated: string; order: number };
export type Reaction = { id: number; login: string; content: string; created: string };
export type Edit = { login: string; at: string; before: string; body: string };
type Text = Stamped & { id: number; body: string; reactions: Reaction[]; edits?: Edit[] };
export type Comment = Text & { issue: Issue; by: Actor };
export type Review = Text & { login: string; state: string; sha: string };
export type ReviewComment = Text & { thread: Thread; review: Review; by: Actor; replyTo?: ReviewComment };

export type Thread = {
  id: number;
  pull: Pull;
  /** The commit and the place that were commented on. */
  sha: string;
  path: string;
  line?: number;
  startLine?: number;
  comments: ReviewComment[];
  resolved?: { login?: string; reason?: string };
};

export type Issue = Stamped & {
  id: number;
  number: number;
  by: Actor;
  title: string;
  body: string | null;
  state: "open" | "closed";
  stateReason?: string;
  closed?: string;
  labels: string[];
  comments: Comment[];
  reactions: Reaction[];
  edits?: Edit[];
};

export type Pull = Issue & {
  headRepo: Repo;
  headRef: string;
  headSha: string;
  baseRef: string;
  /** The base's tip when the pull request was last opened, pushed or retargeted. It lags, as GitHub's does. */
  baseSha: string;
  draft: boolean;
  autoMerge: boolean;
  stackBase?: string;
  reviews: Review[];
  threads: Thread[];
  dismissals: { id: number; login: string; at: string; review: Review; before: string; message: string }[];
  /** Whether its commits lead to it. Only a lagging read sees false. */
  linked: boolean;
  retargets: { id: number; login: string; at: string }[];
  merge?: { sha: string; login: string };
};

export type CheckRun = {
  id: number;
  app: App;
  suite: number;
  name: string;
  head_sha: string;
  status: string;
  conclusion: string | null;
  started_at: string;
  completed_at: string | null;
  external_id: string;
  details_url: string | null;
  output: { title?: string; summary?: string; text?: string };
  annotations: Json[];
};

export type Status = {
  id: number;
  by: Actor;
  context: string;
  state: "success" | "pending" | "failure" | "error";
  description: string | null;
  target_url: string | null;
  created: string;
};

export type WorkflowRun = Stamped & {
  id: number;
  suite: number;
  workflow: Workflow;
  runName?: string;
  sha: string;
  branch: string;
  event: string;
  conclusion: string | null;
  attempt: number;
  /** Who started this attempt. */
  startedBy: string;
  started?: string;
  /** The run as each earlier attempt left it. */
  earlier: WorkflowRun[];
  jobs: { attempt: number; check: CheckRun }[];
  headRepo: Repo;
};

export type Workflow = { id: number; name: string; path: string; state: string };
export type RequiredCheck = { context: string; appId?: number };
export type MergeGroup = { pull: Pull; ref: string; sha: string; parent: string };

export type Repo = {
  world: World;
  id: number;
  owner: string;
  name: string;
  fullName: string;
  private: boolean;
  hasIssues: boolean;
  hasCommitComments: boolean;
  defaultBranch: string;
  /** When it was last pushed to, in seconds. */
  pushed: number;
  /** Further fields of the repository's JSON, such as the squash settings. */
  settings: Record<string, unknown>;
  parent?: Repo;
  installation?: Installation;
  collaborators: Record<string, Role>;
  git: ObjectStore;
  refs: Map<string, string>;
  /** Each change of a ref, oldest first. */
  activity: { ref: string; before?: string; after?: string; at: string }[];
  issues: Map<number, Issue | Pull>;
  comments: Map<number, Comment>;
  commitComments: { id: number; sha: string; login: string; body: string; created: string }[];
  deployments: { id: number; sha: string; ref: string; environment: string; login: string; created: string }[];
  /** By commit, oldest first. */
  checkRuns: Map<string, CheckRun[]>;
  statuses: Map<string, Status[]>;
  suites: Map<string, number>;
  workflows: Workflow[];
  runs: WorkflowRun[];
  rulesets: Json[];
  classic: Map<string, { checks: RequiredCheck[]; enforceAdmins: boolean }>;
  queue: MergeGroup[];
  mirror?: { pull(): void; push(ref: string, sha?: string): void };
};

export type Author = Partial<Omit<Identity, "time">> & { login?: string | null };

export const ACTIONS: App = { id: 15368, slug: "github-actions" };
export const NO_SHA = "0".repeat(40);

export const user = (login: string): Actor => ({ kind: "user", login, budget: login });
export const bot = (app: App): Actor => ({
  kind: app.id === ACTIONS.id ? "workflow" : "installation",
  login: `${app.slug}[bot]`,
  app,
});
export const isPull = (issue: Issue | Pull): issue is Pull => "headSha" in issue;
export const pullsOf = (repo: Repo) => [...repo.issues.values()].filter(isPull);
export const openPullsOf = (repo: Repo) => pullsOf(repo).filter((pull) => pull.state === "open");
export const tipOf = (repo: Repo, branch: string) => repo.refs.get(`refs/heads/${branch}`);
export const branchOf = (ref: string) => (ref.startsWith("refs/heads/") ? ref.slice("refs/heads/".length) : undefined);

export const branchesOf = (repo: Repo) =>
  [...repo.refs.keys()].sort().flatMap((ref) => {
    const name = branchOf(ref);
    return name ? [{ name, sha: repo.refs.get(ref) ?? NO_SHA }] : [];
  });

/** The commit that a sha, an abbreviated sha, a branch, a tag or a full ref names. */
export function resolve(repo: Repo, name: string) {
  if (repo.git.commits.has(name)) return name;
  if (name === "HEAD") return tipOf(repo, repo.defaultBranch);
  const named = ["", "refs/", "refs/heads/", "refs/tags/"].map((prefix) => repo.refs.get(prefix + name)).find(Boolean);
  if (named || !/^[0-9a-f]{7,39}$/.test(name)) return named;
  return [...repo.git.commits.keys()].find((sha) => sha.startsWith(name));
}
