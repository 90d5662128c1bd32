import { createCheckRun, postStatus, resultsOf } from "../model/checks.js";
import { emit } from "../model/emit.js";
import { type IssueText, openIssue } from "../model/issues.js";
import { mirror } from "../model/mirror.js";
import { requiredChecksRule, saveRuleset } from "../model/protection.js";
import { openPull } from "../model/pulls.js";
import { found } from "../model/refusal.js";
import {
  ACTIONS,
  type App,
  bot,
  isPull,
  type Json,
  type Permissions,
  pullsOf,
  resolve,
  type Status,
} from "../model/state.js";
import { attempt, endsOf, type Jobs, workflowNamed } from "../model/workflows.js";
import { installationJson } from "../payloads/accounts.js";
import { installationToken } from "../routes/accounts.js";
import { acting, type CommitSpec } from "./commit-spec.js";
import { FakeBranches, fullRef } from "./fake-branches.js";
import { FakeIssue } from "./fake-issue.js";
import { FakePull } from "./fake-pull.js";
import { fakeRun } from "./fake-run.js";

export type PullSpec = IssueText & {
  head: string;
  base?: string;
  by?: string;
  draft?: boolean;
  autoMerge?: boolean;
  fork?: string;
  stackBase?: string;
  commits?: CommitSpec[];
};
export type RunSpec = {
  name?: string;
  /** What the workflow's `run-name:` came to. */
  runName?: string;
  path?: string;
  sha?: string;
  branch?: string;
  event?: string;
  conclusion?: string | null;
  jobs?: Jobs;
  fromFork?: boolean | string;
};
type StatusSpec = {
  sha?: string;
  context: string;
  state: Status["state"];
  description?: string;
  url?: string;
  by?: string;
};
type CheckRunSpec = {
  sha?: string;
  name: string;
  conclusion?: string | null;
  title?: string;
  summary?: string;
  url?: string;
  app?: App;
};
type Protection = { appId?: number; classic?: boolean; enforceAdmins?: boolean; bypass?: Json[] };

const WORKFLOW_PERMISSIONS = {
  actions: "read",
  checks: "write",
  contents: "write",
  issues: "write",
  pull_requests: "write",
  statuses: "write",
};
const OTHER_CI = { id: 777, slug: "other-ci" };

/** A repository, as the people and other programs around it act on it. */
export class FakeRepo extends FakeBranches {
  get id() {
    return this.model.id;
  }
  get owner() {
    return this.model.owner;
  }
  get name() {
    return this.model.name;
  }
  get fullName() {
    return this.model.fullName;
  }
  get installationId() {
    return this.model.installation?.id;
  }
  get rulesets() {
    return this.model.rulesets;
  }
  get commitComments() {
    return this.model.commitComments;
  }
  get pulls() {
    return pullsOf(this.model).map((pull) => new FakePull(this.model, pull));
  }
  /** Open and closed, without the pull requests. */
  get issues() {
    return [...this.model.issues.values()]
      .filter((each) => !isPull(each))
      .map((issue) => new FakeIssue(this.model, issue));
  }

  fork(owner: string) {
    const { world, git, defaultBranch } = this.model;
    const name = `${owner}/${this.name}`;
    return new FakeRepo(world.findRepo(name) ?? world.addRepo(name, { parent: this.model, git, defaultBranch }));
  }

  /** A head that does not exist yet is made from `commits`. In a fork, it starts as a copy of the branch of that name here. */
  openPull({
    head,
    base = this.model.defaultBranch,
    fork,
    by = fork ?? "agents",
    title = `Change ${head}`,
    commits,
    ...rest
  }: PullSpec) {
    const source = fork ? this.fork(fork) : this;
    if (fork && !source.tip(head) && head !== base && this.tip(head)) source.forcePush(head, this.sha(head), fork);
    if (commits || !source.tip(head))
      source.commit(
        head,
        (commits ?? [{}]).map((spec) => ({ from: base, author: by, ...spec })),
      );
    const ends = { headRepo: source.model, headRef: head, baseRef: base };
    return new FakePull(this.model, openPull(this.model, acting(this.model, by), { title, ...ends, ...rest }));
  }

  pull(number: number) {
    return found(this.pulls.find((pull) => pull.number === number));
  }

  openIssue({ by = "maintainer", labels, ...text }: IssueText & { by?: string; labels?: string[] }) {
    return new FakeIssue(this.model, openIssue(this.model, acting(this.model, by), text, labels));
  }

  runWorkflow({
    name = "CI",
    runName,
    path,
    branch = this.model.defaultBranch,
    sha = branch,
    event = "push",
    conclusion = "success",
    jobs = [],
    fromFork,
  }: RunSpec = {}) {
    const repo = this.model;
    const by = acting(repo, "maintainer");
    const headRepo = fromFork ? this.fork(fromFork === true ? "outsider" : fromFork).model : repo;
    const ids = { id: repo.world.nextId(), suite: repo.world.nextId(), workflow: workflowNamed(repo, name, path) };
    const run = {
      ...repo.world.stamp(),
      ...ids,
      runName,
      sha: resolve(headRepo, sha) ?? this.sha(sha),
      branch,
      event,
      headRepo,
      attempt: 0,
      startedBy: by.login,
      earlier: [],
      jobs: [],
      conclusion: null,
    };
    repo.runs.push(run);
    attempt(repo, by, run, conclusion, jobs);
    return fakeRun(
      repo,
      run,
      endsOf(jobs, null).map(([name]) => name),
    );
  }

  /** Makes a workflow known without running it, in a state such as "disabled_inactivity". */
  setWorkflow({ name = "CI", path, state = "active" }: Pick<RunSpec, "name" | "path"> & { state?: string }) {
    workflowNamed(this.model, name, path).state = state;
  }

  /** As deploy services do, this names the commit and not its branch, unless `ref` is given. */
  deploy(branch: string, { ref = this.sha(branch), environment = "Preview", by = "vercel[bot]" } = {}) {
    const { world, deployments } = this.model;
    const { login } = acting(this.model, by);
    deployments.push({
      id: world.nextId(),
      sha: this.sha(branch),
      ref,
      environment,
      login,
      created: world.clock.iso(),
    });
  }

  postStatus({ sha, by = "maintainer", url, ...fields }: StatusSpec) {
    const person = acting(this.model, by);
    const app = [this.model.world.app, ACTIONS].find(({ slug }) => by === `${slug}[bot]`);
    postStatus(this.model, app ? bot(app) : person, this.sha(sha), { ...fields, target_url: url });
  }

  /** From another App unless `app` says otherwise. A null conclusion leaves it in progress. */
  postCheckRun({ sha, name, conclusion = "success", title, summary, url, app = OTHER_CI }: CheckRunSpec) {
    acting(this.model, `${app.slug}[bot]`);
    const fields = {
      name,
      head_sha: this.sha(sha),
      status: "in_progress",
      conclusion,
      details_url: url,
      output: { title, summary },
    };
    return createCheckRun(this.model, bot(app), fields).id;
  }

  result(sha: string, name: string) {
    return resultsOf(this.model, this.sha(sha), name)[0];
  }

  /** Requires checks on a branch, by a ruleset or by classic protection. */
  require(branch: string, names: string[], { appId, classic, enforceAdmins = true, bypass = [] }: Protection = {}) {
    const checks = names.map((context) => ({ context, appId }));
    if (classic) return void this.model.classic.set(branch, { checks, enforceAdmins });
    const conditions = { ref_name: { include: [branch.startsWith("~") ? branch : fullRef(branch)], exclude: [] } };
    this.addRuleset({
      name: `Required checks ${this.rulesets.length + 1}`,
      conditions,
      rules: [requiredChecksRule(checks)],
      bypass_actors: bypass,
    });
  }

  /** Takes the body of GitHub's create-ruleset call. */
  addRuleset(fields: Json) {
    return saveRuleset(this.model, fields);
  }

  /** Installs the App on a repository that was created with `installed: false`. */
  install(by = "maintainer") {
    const { world, id, name, fullName } = this.model;
    const first = !world.installations.has(this.owner);
    const installation = installationJson(world, world.install(this.model));
    const listed = [{ id, name, full_name: fullName, private: this.model.private }];
    const change = first
      ? { action: "created", repositories: listed }
      : { action: "added", repositories_added: listed, repository_selection: "selected" };
    emit(this.model, acting(this.model, by), first ? "installation" : "installation_repositories", () => ({
      ...change,
      installation,
      repository: undefined,
    }));
  }

  /** Ties this repository to a real bare one, made if need be. What git pushes there counts as pushed by `by`. */
  link(path: string, by = "agents") {
    mirror(this.model, path, by);
  }

  installationToken() {
    return installationToken(this.model.world, found(this.model.installation, "The App is not installed here"));
  }

  /** A GITHUB_TOKEN. Permissions may be spelt as in a workflow file; `readOnly` lowers them as for a fork. */
  workflowToken({
    permissions = WORKFLOW_PERMISSIONS,
    readOnly = false,
  }: {
    permissions?: Permissions;
    readOnly?: boolean;
  } = {}) {
    const granted = Object.entries(permissions).map(([name, level]) => [
      name.replace("-", "_"),
      readOnly && level === "write" ? "read" : level,
    ]);
    const access = {
      permissions: Object.fromEntries(granted),
      repos: new Set([this.model]),
      budget: `workflows of ${this.fullName}`,
    };
    return this.model.world.issueToken("ghs", { ...bot(ACTIONS), ...access });
  }
}
