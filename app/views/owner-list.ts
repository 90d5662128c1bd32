import { LRUCache } from "lru-cache";
import { type Html, html } from "../../core/base/html.js";
import { inParallel } from "../../core/base/in-parallel.js";
import { minuteOf } from "../../core/base/strings.js";
import type { BranchState } from "../../core/queries/overview.js";
import { branchStateHtml } from "../../core/queries/page/status-page.js";

/** Each takes about eight calls, of the 180 that views may make in a minute. */
const REPOSITORIES_PER_MINUTE = 10;
const FRESH_MS = 60_000;
const KEPT_MS = 3_600_000;

/** `branches` is null for a repository that is hidden. `dueAt` is when to read it again. */
type Row = { branches: BranchState[] | null; at: Date; dueAt: number; isPrivate: boolean };

/** The page that lists an owner's repositories. It reads a few each minute, and shows the others as last read. */
export class OwnerList {
  private readonly rows = new LRUCache<string, Row>({ max: 10_000, ttl: KEPT_MS });
  private readonly allowance = new LRUCache<string, { left: number }>({ max: 1000, ttl: FRESH_MS });

  constructor(
    private readonly read: (repository: string) => Promise<BranchState[] | null>,
    private readonly now: () => Date,
  ) {}

  /** Null if nothing may be shown, as for an unknown owner. */
  async page(owner: string, listed: readonly { name: string; isPrivate: boolean }[]): Promise<Html | null> {
    // A read that was under way when a repository turned private may have stored its row since.
    for (const { name, isPrivate } of listed) if (this.rows.get(name)?.isPrivate !== isPrivate) this.rows.delete(name);
    const allowance = this.allowance.get(owner) ?? { left: REPOSITORIES_PER_MINUTE };
    this.allowance.set(owner, allowance, { noUpdateTTL: true });
    const dueAt = (name: string): number => this.rows.get(name)?.dueAt ?? 1;
    const due = listed.filter(({ name }) => dueAt(name) <= Date.now()).sort((a, b) => dueAt(a.name) - dueAt(b.name));
    const chosen = due.slice(0, allowance.left);
    allowance.left -= chosen.length;
    await inParallel(chosen, async ({ name, isPrivate }) => {
      const last = this.rows.get(name) ?? { branches: null, at: this.now() };
      const row = await this.read(name).then(
        (branches) => ({ branches, at: this.now() }),
        () => last,
      );
      this.rows.set(name, { ...row, isPrivate, dueAt: Date.now() + FRESH_MS }, { noUpdateTTL: row === last });
    });

    const rank = (branches: BranchState[]): number =>
      Math.min(3, ...branches.map(({ state, frozen }) => (frozen ? 2 : { red: 0, undecided: 1, green: 3 }[state])));
    const shown = listed
      .flatMap(({ name }) => {
        const { branches, at } = this.rows.get(name) ?? {};
        return branches && at ? { name, branches, at } : [];
      })
      .sort((a, b) => rank(a.branches) - rank(b.branches) || a.name.localeCompare(b.name));
    if (shown.length === 0) return null;
    const isPartial = listed.some(({ name }) => !this.rows.has(name));
    return html`${isPartial ? html`<article role="alert">Some repositories have not been read yet. Reload in a minute for more.</article>` : null}
      ${shown.map(
        ({ name, branches, at }) => html`<article><h2><a href="/status/${name}">${name}</a></h2>
          ${branches.map((branch) => html`<h3>${branchStateHtml(branch)}</h3>`)}
          <p class="faint">As of ${minuteOf(at.toISOString())}</p></article>`,
      )}`;
  }

  /** Puts a listed repository first in line. */
  touch(repository: string): void {
    const row = this.rows.get(repository);
    if (row?.branches) row.dueAt = 0;
  }

  forget(prefix: string): void {
    for (const name of [...this.rows.keys()]) if (name.toLowerCase().startsWith(prefix)) this.rows.delete(name);
  }
}
