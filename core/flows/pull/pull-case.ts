import type { Change } from "../../ledger/events.js";
import type { ThreadRecord } from "../../ledger/thread-record.js";
import { type Authors, authorsOf } from "../../review/authors.js";
import type { Standing } from "../../review/findings.js";
import { once } from "../once.js";
import type { Pull } from "../ports/pulls.js";
import type { Comment } from "../ports/threads.js";
import { Proposal } from "./proposal.js";

/** A whole pull request under judgement. */
export class PullCase extends Proposal<Pull> {
  readonly comments: () => Promise<Comment[]> = once(() => this.site.repo.threads.comments(this.pull.number));

  readonly authors: () => Promise<Authors> = once(async () => {
    const { body, opener, head } = this.pull;
    return authorsOf(
      { body, opener: opener.login, branch: head.branch },
      (await this.comparison()).commits,
      this.site.policy,
    );
  });

  /** `more` are changes to be tested besides those on the record. */
  async standing({ findings, reviews }: ThreadRecord, ...more: Change[]): Promise<Standing> {
    const events = [...reviews, ...findings.flatMap(({ raised, acts }) => [raised, ...acts])];
    return {
      authors: await this.authors(),
      isCurrent: await this.currency([...events.map(({ change }) => change), ...more]),
      policies: this.site.policy.settings.policies,
    };
  }
}
