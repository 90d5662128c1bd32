import { announceCheckRun, resultsOf } from "../model/checks.js";
import { emit } from "../model/emit.js";
import { announce, type IssueText } from "../model/issues.js";
import { dequeue, enqueue, landGroup } from "../model/merge-queue.js";
import { type MergeOptions, mergeCommit, mergePull, rebase } from "../model/merging.js";
import { editPull, setPullState } from "../model/pulls.js";
import { setRef } from "../model/refs.js";
import { attempted, found } from "../model/refusal.js";
import { addReview, type Inline, type NewReview } from "../model/reviews.js";
import { type Pull, tipOf } from "../model/state.js";
import { checkSuiteJson } from "../payloads/checks.js";
import { acting, applyFiles, type CommitSpec, pusherOf, writeCommit } from "./commit-spec.js";
import { FakeIssue } from "./fake-issue.js";
import { fakeReview, fakeThread } from "./fake-review.js";

export type Merged = { merged: boolean; sha?: string; reason?: string };

function outcome(merge: () => string): Merged {
  const result = attempted(merge);
  return "value" in result ? { merged: true, sha: result.value } : { merged: false, reason: result.reason };
}

export class FakePull extends FakeIssue<Pull> {
  /** The head commit's sha. */
  get head() {
    this.repo.mirror?.pull();
    return this.model.headSha;
  }
  get branch() {
    return this.model.headRef;
  }
  get base() {
    return this.model.baseRef;
  }
  get merged() {
    return this.model.merge !== undefined;
  }

  /** Its place in the merge queue, if it has one. */
  get group() {
    const group = this.repo.queue.find((each) => each.pull === this.model);
    return (
      group && {
        ...{ sha: group.sha, ref: group.ref, parent: group.parent },
        result: (name: string) => resultsOf(this.repo, group.sha, name)[0],
        land: () => outcome(() => acting(this.repo, this.by) && landGroup(this.repo, group)),
      }
    );
  }

  result(name: string) {
    return resultsOf(this.repo, this.head, name)[0];
  }

  #move(login: string, next: (head: string, base: string) => string) {
    const by = acting(this.repo, login);
    const sha = next(found(tipOf(this.model.headRepo, this.branch)), found(tipOf(this.repo, this.base)));
    setRef(this.model.headRepo, by, `refs/heads/${this.branch}`, sha);
    return sha;
  }

  /** One push, of one commit or several. */
  push(commits: CommitSpec | CommitSpec[] = {}) {
    const specs = [commits].flat();
    return this.#move(pusherOf(specs.at(-1) ?? {}, this.by), (head) =>
      specs.reduce((parent, spec) => writeCommit(this.repo, this.branch, parent, spec, this.by), head),
    );
  }

  amend({ message, files = {}, by = this.by }: Pick<CommitSpec, "message" | "files" | "by">) {
    const { git, world } = this.repo;
    return this.#move(by, (head) => {
      const old = git.commit(head);
      const committer = { ...old.committer, time: world.clock.seconds() };
      return git.putCommit({
        ...old,
        committer,
        message: message ?? old.message,
        tree: applyFiles(this.repo, old.tree, files),
      });
    });
  }

  rebase(by = this.by) {
    return this.#move(by, (head, base) => rebase(this.repo, head, base));
  }

  updateBranch(by = this.by) {
    return this.#move(by, (head, base) =>
      mergeCommit(this.repo, by, head, base, `Merge branch '${this.base}' into ${this.branch}`),
    );
  }

  override edit(changes: IssueText & { base?: string }, by = this.by) {
    editPull(this.repo, acting(this.repo, by), this.model, changes);
  }

  override close(by = this.by) {
    setPullState(this.repo, acting(this.repo, by), this.model, "closed");
  }

  override reopen(by = this.by) {
    setPullState(this.repo, acting(this.repo, by), this.model, "open");
  }

  ready(by = this.by) {
    this.model.draft = false;
    announce(this.repo, acting(this.repo, by), this.model, "ready_for_review");
  }

  /** Each of `comments` starts a thread. `sha` is the commit reviewed, by default the head. */
  review(
    by: string,
    state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED",
    body?: string,
    rest: Pick<NewReview, "comments" | "sha"> = {},
  ) {
    const review = addReview(this.repo, acting(this.repo, by), this.model, { state, body, ...rest });
    return fakeReview(this.repo, this.model, review);
  }

  requestChanges(by: string, body: string, comments?: Inline[]) {
    return this.review(by, "CHANGES_REQUESTED", body, { comments });
  }

  /** One inline comment, in a review with no text. Gives its thread. */
  inline(by: string, comment: Inline) {
    return found(this.review(by, "COMMENTED", "", { comments: [comment] }).threads[0]);
  }

  get threads() {
    return this.model.threads.map((thread) => fakeThread(this.repo, thread));
  }

  approve(by: string, body?: string) {
    return this.review(by, "APPROVED", body);
  }

  /** Presses Re-run on one check run or, with no name, on the App's whole suite. */
  rerun(name?: string, login = "maintainer") {
    const { repo } = this;
    const runs = repo.checkRuns.get(this.head) ?? [];
    const run = found(
      runs.findLast((each) => (name ? each.name === name : each.app.id === repo.world.app.id)),
      "No check run to re-run",
    );
    if (name) announceCheckRun(repo, acting(repo, login), run, "rerequested");
    else
      emit(repo, acting(repo, login), "check_suite", () => ({
        action: "rerequested",
        check_suite: checkSuiteJson(repo, run),
      }));
  }

  /** `admin: true` merges over whatever protection would refuse. */
  merge({ by = "maintainer", ...options }: MergeOptions & { by?: string } = {}) {
    return outcome(() => mergePull(this.repo, acting(this.repo, by), this.model, options));
  }

  /** Joins the queue whatever the head's own checks say; only landing is guarded. */
  enqueue({ by = "maintainer", ...options }: MergeOptions & { by?: string } = {}) {
    enqueue(this.repo, acting(this.repo, by), this.model, options);
    return found(this.group);
  }

  dequeue(by = "maintainer") {
    dequeue(this.repo, acting(this.repo, by), this.model);
  }
}
