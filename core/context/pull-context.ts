import { inParallel } from "../base/in-parallel.js";
import { once } from "../base/once.js";
import type { Change } from "../ledger/events.js";
import { Ledger } from "../ledger/ledger.js";
import type { ThreadRecord } from "../ledger/thread-record.js";
import { linesOf } from "../policy/lines.js";
import type { Pull } from "../ports/pulls.js";
import type { Comment } from "../ports/threads.js";
import { PullDiff } from "./pull-diff.js";
import { requirePull } from "./require-pull.js";
import { type Authors, authorsBySigning, authorsOf, joinAuthors } from "./rules/authors.js";
import type { PullFacts } from "./rules/recorded-change.js";
import { squashedPulls } from "./squashed-pulls.js";

/** A pull request that is being checked: its diff, comments and authors, each read at most once. */
export class PullContext extends PullDiff<Pull> {
  readonly comments: () => Promise<Comment[]> = once(() => this.context.repo.threads.comments(this.pull.number));

  private readonly namedAuthors: () => Promise<Authors> = once(async () => {
    const { body, opener, head } = this.pull;
    return authorsOf(
      { body, opener: opener.login, openerId: opener.id, branch: head.branch },
      (await this.comparison()).commits,
      this.context.policy,
    );
  });

  /** The authors of pull requests that were squashed into this one. A squash's message may not name them. */
  private readonly squashedAuthors: () => Promise<Authors[]> = once(async () => {
    const { context } = this;
    const { requiresSignatures, settings, commits: signatures } = context.policy;
    if (!requiresSignatures || settings.attribution === "any") return [];
    // Whoever merged a squash that ends with a seat's signature has signed it, so it needs no lookup.
    const endsSigned = (message: string): boolean => signatures.accepted.has(linesOf(message.trimEnd()).at(-1) ?? "");
    const unsigned = (await this.comparison()).commits.filter(({ message }) => !endsSigned(message));
    const ledger = new Ledger(context.repo.ledger);
    return inParallel([...(await squashedPulls(context, unsigned)).values()], async (number) =>
      new PullContext(context, await requirePull(context.repo, number)).authors(await ledger.thread(number)),
    );
  });

  async authors({ signings }: ThreadRecord): Promise<Authors> {
    return joinAuthors(await this.namedAuthors(), [
      ...(await this.squashedAuthors()),
      ...signings.map(authorsBySigning),
    ]);
  }

  /** `isCurrent` in the result knows only the changes in `record` and in `more`. */
  async facts(record: ThreadRecord, ...more: Change[]): Promise<PullFacts> {
    const { findings, reviews } = record;
    const events = [...reviews, ...findings.flatMap(({ raised, acts }) => [raised, ...acts])];
    return {
      authors: await this.authors(record),
      isCurrent: await this.changeMatcher([...events.map(({ change }) => change), ...more]),
      policies: this.context.policy.settings.policies,
    };
  }
}
