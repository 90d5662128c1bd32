import { inParallel } from "../base/in-parallel.js";
import { once } from "../base/once.js";
import type { Change } from "../ledger/events.js";
import { Ledger } from "../ledger/ledger.js";
import type { ThreadRecord } from "../ledger/thread-record.js";
import { writersOfCommit } from "../policy/identity.js";
import { linesOf } from "../policy/lines.js";
import type { Writer } from "../policy/writers.js";
import type { Approval, InlineComment, Pull, PullEvents } from "../ports/pulls.js";
import type { Comment } from "../ports/threads.js";
import { PullDiff } from "./pull-diff.js";
import { requirePull } from "./require-pull.js";
import { type Authors, authorsBySigning, authorsOf, joinAuthors, writersOfPull } from "./rules/authors.js";
import { fileHistoryOf } from "./rules/file-versions.js";
import type { PullFacts } from "./rules/recorded-change.js";
import { mergesAmong, squashedPulls } from "./squashed-pulls.js";

interface MergedPull {
  /** The commit that merged it. */
  hash: string;
  isSquash: boolean;
  pr: PullContext;
}

/** A pull request that is being checked: its diff, comments and authors, each read at most once. */
export class PullContext extends PullDiff<Pull> {
  readonly comments: () => Promise<Comment[]> = once(() => this.context.repo.threads.comments(this.pull.number));

  readonly reviews: () => Promise<Approval[]> = once(() => this.context.repo.pulls.reviews(this.pull.number));

  /** Costs no call if there are none. Each belongs to a review, and GitHub's count may miss the latest review's. */
  readonly inlineComments: () => Promise<InlineComment[]> = once(async () => {
    const { number, inlineCommentCount, updatedAt } = this.pull;
    const mayHaveAny = ({ at }: Approval): boolean => inlineCommentCount > 0 || Date.parse(at) >= Date.parse(updatedAt);
    return (await this.reviews()).some(mayHaveAny) ? this.context.repo.pulls.inlineComments(number) : [];
  });

  readonly events: () => Promise<PullEvents> = once(() => this.context.repo.pulls.events(this.pull.number));

  private readonly namedAuthors: () => Promise<Authors> = once(async () => {
    const { body, opener, head } = this.pull;
    return authorsOf(
      { body, opener: opener.login, openerId: opener.id, branch: head.branch },
      (await this.comparison()).commits,
      this.context.policy,
    );
  });

  /**
   * The pull requests that GitHub merged into this one's branch. The message of a squash or a merge commit need not
   * name their authors.
   */
  private readonly mergedPulls: () => Promise<MergedPull[]> = once(async () => {
    const { context } = this;
    const { requiresSignatures, settings, commits: signatures } = context.policy;
    if (!requiresSignatures) return [];
    const { commits } = await this.comparison();
    const open = async (hash: string, number: number, isSquash: boolean): Promise<MergedPull> => {
      return { hash, isSquash, pr: new PullContext(context, await requirePull(context.repo, number)) };
    };
    if (settings.attribution === "any")
      return inParallel(await mergesAmong(context, commits), ({ commit, number }) =>
        open(commit.hash, number, commit.parentCount === 1),
      );
    // A squash that ends with a seat's signature was signed by whoever merged it, and costs no lookup.
    const endsSigned = (message: string): boolean => signatures.accepted.has(linesOf(message.trimEnd()).at(-1) ?? "");
    const unsigned = commits.filter(({ message }) => !endsSigned(message));
    return inParallel([...(await squashedPulls(context, unsigned))], ([hash, number]) => open(hash, number, true));
  });

  private readonly mergedAuthors: () => Promise<Authors[]> = once(async () => {
    const ledger = new Ledger(this.context.repo.ledger);
    return inParallel(await this.mergedPulls(), async ({ pr, isSquash }) => {
      const { number, body, opener, head } = pr.pull;
      if (isSquash) return pr.authors(await ledger.thread(number));
      // A merge commit brings the commits themselves along, with their marks.
      return authorsOf({ body, opener: opener.login, branch: head.branch }, [], this.context.policy);
    });
  });

  /** The agents and seats that wrote what each squash holds, by the squash's hash. */
  async squashedWriters(): Promise<Map<string, Writer[]>> {
    const { policy } = this.context;
    const squashes = (await this.mergedPulls()).filter(({ isSquash }) => isSquash);
    const found = await inParallel(squashes, async ({ hash, pr }): Promise<[string, Writer[]]> => {
      const commits = (await pr.comparison()).commits.filter(({ parentCount }) => parentCount <= 1);
      const writers = [
        writersOfPull({ opener: pr.pull.opener.login, branch: pr.pull.head.branch }, policy),
        ...commits.map((commit) => writersOfCommit(commit, policy)),
        ...(await pr.squashedWriters()).values(),
      ];
      return [hash, writers.flat()];
    });
    return new Map(found);
  }

  async authors({ signings }: ThreadRecord): Promise<Authors> {
    return joinAuthors(await this.namedAuthors(), [...(await this.mergedAuthors()), ...signings.map(authorsBySigning)]);
  }

  /** `isCurrent` in the result knows only the changes in `record` and in `more`. */
  async facts(record: ThreadRecord, ...more: Change[]): Promise<PullFacts> {
    const { findings, reviews } = record;
    const events = [...reviews, ...findings.flatMap(({ raised, acts }) => [raised, ...acts])];
    const { policies } = this.context.policy.settings;
    const authors = await this.authors(record);
    const isCurrent = await this.changeMatcher([...events.map(({ change }) => change), ...more]);
    if (policies.closures !== "lasting") return { authors, isCurrent, policies };
    const current = { head: this.pull.head.sha, isCurrent: (change: Change) => isCurrent(change, "whole") };
    return { authors, isCurrent, policies, fileHistory: await fileHistoryOf(findings, current, this.fileVersionsAt) };
  }
}
