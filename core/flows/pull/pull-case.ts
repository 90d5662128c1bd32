import type { Change } from "../../ledger/events.js";
import type { ThreadRecord } from "../../ledger/thread-record.js";
import { type Authors, authorsOf } from "../../review/authors.js";
import type { Standing } from "../../review/findings.js";
import { authorsBySigning, joinAuthors } from "../../review/more-authors.js";
import { linesOf } from "../../signatures/lines.js";
import { inParallel } from "../in-parallel.js";
import { Ledger } from "../ledger/ledger.js";
import { once } from "../once.js";
import type { Pull } from "../ports/pulls.js";
import type { Comment } from "../ports/threads.js";
import { squashedPulls } from "../squashed-pulls.js";
import { Proposal } from "./proposal.js";
import { requirePull } from "./require-pull.js";

/** A whole pull request under judgement. */
export class PullCase extends Proposal<Pull> {
  readonly comments: () => Promise<Comment[]> = once(() => this.site.repo.threads.comments(this.pull.number));

  private readonly namedAuthors: () => Promise<Authors> = once(async () => {
    const { body, opener, head } = this.pull;
    return authorsOf(
      { body, opener: opener.login, branch: head.branch },
      (await this.comparison()).commits,
      this.site.policy,
    );
  });

  /** The authors of the pull requests that GitHub squashed into this one's commits, whose messages may not name them. */
  private readonly squashedAuthors: () => Promise<Authors[]> = once(async () => {
    const { site } = this;
    const { requiresSignatures, settings, commits: signatures } = site.policy;
    if (!requiresSignatures || settings.attribution === "any") return [];
    // A squash that ends with a seat's signature was signed by whoever merged it, and costs no lookup.
    const endsSigned = (message: string): boolean => signatures.accepted.has(linesOf(message.trimEnd()).at(-1) ?? "");
    const unsigned = (await this.comparison()).commits.filter(({ message }) => !endsSigned(message));
    const ledger = new Ledger(site.repo.ledger);
    return inParallel([...(await squashedPulls(site, unsigned)).values()], async (number) =>
      new PullCase(site, await requirePull(site.repo, number)).authors(await ledger.thread(number)),
    );
  });

  async authors({ signings }: ThreadRecord): Promise<Authors> {
    return joinAuthors(await this.namedAuthors(), [
      ...(await this.squashedAuthors()),
      ...signings.map(authorsBySigning),
    ]);
  }

  /** `more` are changes to be tested besides those on the record. */
  async standing(record: ThreadRecord, ...more: Change[]): Promise<Standing> {
    const { findings, reviews } = record;
    const events = [...reviews, ...findings.flatMap(({ raised, acts }) => [raised, ...acts])];
    return {
      authors: await this.authors(record),
      isCurrent: await this.currency([...events.map(({ change }) => change), ...more]),
      policies: this.site.policy.settings.policies,
    };
  }
}
