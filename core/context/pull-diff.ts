import { attempt, Failure, isRetryable } from "../base/failure.js";
import { once, onceEach } from "../base/once.js";
import type { Change } from "../ledger/events.js";
import type { ChangedFile, Comparison } from "../ports/history.js";
import type { PullSummary } from "../ports/pulls.js";
import type { RepoContext } from "./repo-context.js";
import { filesBetween, haveSameModes } from "./rules/changed-files.js";
import { type FileVersions, fileVersionsOf } from "./rules/file-versions.js";
import { changeOf, type IsCurrent, matching, reviewedPart } from "./rules/recorded-change.js";

/** What a pull request would bring into its base. */
export class PullDiff<P extends PullSummary = PullSummary> {
  constructor(
    readonly context: RepoContext,
    readonly pull: P,
  ) {}

  /** The base branch's tip, since `base.sha` lags behind it. For a closed or merged pull request, `base.sha`. */
  readonly base: () => Promise<string> = once(async () => {
    const { state, base } = this.pull;
    return (state === "open" && (await this.context.tipOf(base.branch))) || base.sha;
  });

  private readonly comparisonAt = onceEach(async (head: string) =>
    this.context.repo.history.compare(await this.base(), head),
  );

  private readonly filesAt = onceEach(async (head: string): Promise<ChangedFile[] | null> => {
    const { files, mergeBase } = await this.comparisonAt(head);
    if (files) return files;
    const [before, after] = await Promise.all([mergeBase, head].map(this.context.repo.history.tree));
    return before && after ? filesBetween(before, after) : null;
  });

  comparison(): Promise<Comparison> {
    return this.comparisonAt(this.pull.head.sha);
  }

  /** Null when GitHub cannot list them. */
  files(): Promise<ChangedFile[] | null> {
    return this.filesAt(this.pull.head.sha);
  }

  async changeAt(head: string): Promise<Change> {
    return this.changeOf(head, await this.filesAt(head));
  }

  /** Null for a commit that does not exist, or can never be compared with the base. */
  changeIfAny(commit: string): Promise<Change | null> {
    return this.unlessGone(commit, () => this.changeAt(commit));
  }

  /** Works even if GitHub cannot compare the pull request, so that it can still be waived for this exact head. */
  async change(): Promise<Change> {
    const files = await attempt(() => this.files());
    return this.changeOf(this.pull.head.sha, files instanceof Failure ? null : files);
  }

  /** Works out which recorded changes equal the current one. One that cannot be proved equal counts as different. */
  async changeMatcher(recorded: readonly Change[]): Promise<IsCurrent> {
    if (recorded.length === 0) return () => false;
    const current = await this.change();
    const matches = matching(current);

    const proved = new Set([`${current.head} whole`, `${current.head} reviewed`]);
    const moved = recorded.filter((change) => change.head !== current.head && matches(change, "reviewed"));
    for (const head of new Set(moved.map((change) => change.head))) {
      const { tree } = this.context.repo.history;
      const [files, then, now] = await Promise.all([
        this.files(),
        this.unlessGone(head, () => tree(head)),
        tree(current.head),
      ]);
      if (!files || !then || !now) continue;
      if (haveSameModes(files, then, now)) proved.add(`${head} whole`);
      if (haveSameModes(reviewedPart(files, this.context.policy.settings.policies), then, now))
        proved.add(`${head} reviewed`);
    }
    return (change, part) => matches(change, part) && proved.has(`${change.head} ${part}`);
  }

  /** Null for a commit that no longer exists, or whose files GitHub cannot list. */
  readonly fileVersionsAt: (head: string) => Promise<FileVersions | null> = onceEach((head: string) =>
    this.unlessGone(head, async () => {
      const [files, tree] = await Promise.all([this.filesAt(head), this.context.repo.history.tree(head)]);
      return files && fileVersionsOf(files, tree ?? []);
    }),
  );

  /** Whether a review of that commit is a review of the current change. */
  async hasSameChangeAs(commit: string): Promise<boolean> {
    const change = await this.changeIfAny(commit);
    return change !== null && (await this.changeMatcher([change]))(change, "reviewed");
  }

  /** Null if a force-push has removed the commit. Retrying the read would leave the gate undecided for ever. */
  private async unlessGone<T>(commit: string, read: () => Promise<T>): Promise<T | null> {
    const found = await attempt(read);
    if (!(found instanceof Failure)) return found;
    if (isRetryable(found) && (await this.context.repo.history.resolve(commit))) throw found;
    return null;
  }

  private changeOf(head: string, files: ChangedFile[] | null): Change {
    return changeOf(head, this.pull.base.branch, files, this.context.policy.settings.policies);
  }
}
