import { type Identity, ObjectStore } from "../git/object-store.js";
import { Outbox } from "../outbox.js";
import { Clock } from "./clock.js";
import { Lags } from "./lags.js";
import type { Actor, App, Author, Installation, Permissions, Repo, Stamped } from "./state.js";

export type AppOptions = Partial<App> & { permissions?: Permissions; events?: string[] };

const PERMISSIONS = {
  actions: "read",
  checks: "write",
  contents: "write",
  issues: "write",
  merge_queues: "read",
  metadata: "read",
  pull_requests: "write",
  statuses: "write",
};
const EVENTS =
  "check_run check_suite issue_comment issues merge_group pull_request pull_request_review pull_request_review_comment pull_request_review_thread push status workflow_run";

/** The ids that these accounts have on github.com. */
const BOT_IDS = new Map([
  ["chatgpt-codex-connector[bot]", 199175422],
  ["claude[bot]", 209825114],
  ["coderabbitai[bot]", 136622811],
  ["copilot-pull-request-reviewer[bot]", 175728472],
  ["devin-ai-integration[bot]", 158243242],
  ["gemini-code-assist[bot]", 176961590],
  ["greptile-apps[bot]", 165735046],
]);

/** Everything the fake knows, apart from what is about HTTP. */
export class World {
  url = "";
  webUrl = "https://github.example";
  clock: Clock;
  lags: Lags;
  app: Required<AppOptions>;
  outbox = new Outbox(() => {
    for (const repo of this.repos.values()) repo.mirror?.pull();
  });
  repos = new Map<string, Repo>();
  installations = new Map<string, Installation>();
  tokens = new Map<string, Actor>();
  /** Which account each commit address belongs to. */
  emails = new Map<string, string>([["noreply@github.com", "web-flow"]]);
  accounts = new Map<string, { id: number; login: string }>();
  #lastId = 1000;

  constructor(app: AppOptions = {}, now?: string | number | Date) {
    this.clock = new Clock(now);
    this.lags = new Lags(this.clock);
    this.app = { id: 4242, slug: "teamgate", permissions: { ...PERMISSIONS }, events: EVENTS.split(" "), ...app };
    this.account(`${this.app.slug}[bot]`);
    this.account("github-actions[bot]");
  }

  nextId = () => ++this.#lastId;
  /** Reads the clock once: two readings can fall in different seconds, and a new comment would then look edited. */
  stamp = (): Stamped => {
    const now = this.clock.iso();
    return { created: now, updated: now, order: this.nextId() };
  };
  touch = (item: Stamped) => Object.assign(item, { updated: this.clock.iso(), order: this.nextId() });
  findAccount = (login: string) => this.accounts.get(login.toLowerCase());
  findRepo = (fullName: string) => this.repos.get(fullName.toLowerCase());

  /** An account exists from its first mention. */
  account(login: string) {
    const account = this.findAccount(login) ?? { id: BOT_IDS.get(login) ?? this.nextId(), login };
    this.accounts.set(login.toLowerCase(), account);
    return account;
  }

  identity({ login, name, email }: Author): Identity {
    const address = email ?? `${login ?? "unknown"}@users.noreply.github.com`;
    if (login) this.emails.set(address.toLowerCase(), login);
    return { name: name ?? login ?? address.split("@")[0] ?? "", email: address, time: this.clock.seconds() };
  }

  addRepo(fullName: string, fields: Partial<Repo>) {
    const [owner = "", name = ""] = fullName.split("/");
    const repo: Repo = {
      ...{
        world: this,
        id: this.nextId(),
        owner,
        name,
        fullName,
        private: false,
        hasIssues: true,
        hasCommitComments: true,
        defaultBranch: "main",
        pushed: this.clock.seconds(),
      },
      ...{
        settings: {},
        collaborators: {},
        git: new ObjectStore(),
        refs: new Map(),
        activity: [],
        issues: new Map(),
        comments: new Map(),
      },
      ...{ commitComments: [], checkRuns: new Map(), statuses: new Map(), suites: new Map(), workflows: [], runs: [] },
      ...{ rulesets: [], classic: new Map(), queue: [], deployments: [] },
      ...fields,
    };
    for (const login of [owner, ...Object.keys(repo.collaborators)]) this.account(login);
    this.repos.set(fullName.toLowerCase(), repo);
    return repo;
  }

  install(repo: Repo) {
    const installation = this.installations.get(repo.owner) ?? {
      id: this.nextId(),
      account: repo.owner,
      repos: new Set<Repo>(),
    };
    this.installations.set(repo.owner, installation);
    installation.repos.add(repo);
    repo.installation = installation;
    return installation;
  }

  issueToken(prefix: string, actor: Actor) {
    const token = `${prefix}_fake${this.nextId()}`;
    this.tokens.set(token, actor);
    return token;
  }
}
