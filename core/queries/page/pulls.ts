import { type Html, html } from "../../base/html.js";
import { counted } from "../../base/strings.js";
import { plain } from "../../base/text.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isAgainst } from "../../verdict/observed.js";
import { type Verdict, worstOf } from "../../verdict/verdict.js";
import type { PostedPull, PostedVerdict } from "../posted-verdict.js";
import { excerptOf } from "./check-excerpt.js";

export interface PullRow {
  pull: PostedPull;
  verdicts: PostedVerdict[];
  /** What the red-marker gate would post now. */
  markerNow: Verdict | undefined;
}

export interface PullsView {
  context: Pick<RepoContext, "about" | "redact">;
  /** Whether titles, authors and what the checks say may be shown. */
  isDetailed: boolean;
  rows: PullRow[];
}

/** In the order shown. */
const GROUPS = {
  person: "Waiting for a person",
  blocked: "Blocked",
  marker: "Blocked only by a red or frozen branch",
  updating: "Being updated",
  observed: "Would be blocked if every gate were enforced",
  passing: "Passing",
};

function groupOf(row: PullRow): string {
  const blocking = row.verdicts.filter(({ state }) => state !== "passed");
  if (!row.pull.draft && blocking.some(({ state, needsPerson }) => needsPerson || state === "undecided"))
    return GROUPS.person;
  if (blocking.some(({ gate }) => gate !== "red-marker")) return GROUPS.blocked;
  if (row.verdicts.some((verdict) => isOutdated(verdict, row))) return GROUPS.updating;
  if (blocking.length > 0) return GROUPS.marker;
  return row.verdicts.some(isAgainst) ? GROUPS.observed : GROUPS.passing;
}

function isOutdated({ gate, state }: Verdict, { markerNow }: PullRow): boolean {
  return gate === markerNow?.gate && state !== markerNow.state;
}

/** The counts, which link to the sections, and the sections that list every open pull request. */
export function pullsHtml(view: PullsView): { counts: Html; sections: Html[] } {
  const newestFirst = view.rows.toSorted((a, b) => b.pull.number - a.pull.number);
  const groups = Object.entries(GROUPS)
    .map(([id, title]) => ({ id, title, rows: newestFirst.filter((row) => groupOf(row) === title) }))
    .filter(({ rows }) => rows.length > 0);
  const links = groups.map(
    ({ id, title, rows }) => html`<a class="count" href="#${id}"><b>${rows.length}</b> ${title.toLowerCase()}</a>`,
  );
  return {
    counts: html`<p>${counted(view.rows.length, "open pull request")}</p><nav aria-label="Pull requests">${links}</nav>`,
    sections: groups.map(({ id, title, rows }) =>
      title === GROUPS.passing
        ? html`<details id="${id}"><summary><h2>${title} (${rows.length})</h2></summary>
            <ul>${rows.map(({ pull }) => html`<li>${titleHtml(pull, view)}${view.isDetailed ? `, by ${view.context.redact(pull.author)}` : null}</li>`)}</ul></details>`
        : html`<section id="${id}"><h2>${title} (${rows.length})</h2>${rows.map((row) => rowHtml(row, view))}</section>`,
    ),
  };
}

function titleHtml({ number, title, branch, draft }: PostedPull, { context, isDetailed }: PullsView): Html {
  const link = html`<a href="${context.about.url}/pull/${number}">#${number} ${context.redact(isDetailed ? title : branch)}</a>`;
  return html`${link}${draft ? " (draft)" : null}`;
}

function rowHtml(row: PullRow, view: PullsView): Html {
  const { author, fork, branch, base } = row.pull;
  const { redact } = view.context;
  const from = view.isDetailed && fork ? `${fork}:${branch}` : branch;
  const state = worstOf(row.verdicts)?.state ?? "undecided";
  const shown = row.verdicts.filter((verdict) => isAgainst(verdict) || isOutdated(verdict, row));
  return html`<article>
    <h3><span>${titleHtml(row.pull, view)}</span><span class="state ${state}">${state}</span></h3>
    <p class="faint">${view.isDetailed ? `By ${redact(author)}, ` : null}<code>${redact(from)}</code> → <code>${redact(base)}</code></p>
    <dl>${shown.map((verdict) => verdictHtml(verdict, row, view))}</dl>
  </article>`;
}

function verdictHtml(verdict: PostedVerdict, row: PullRow, { context, isDetailed }: PullsView): Html {
  const { gate, state, wouldBe, headline, summary, url } = verdict;
  const { about, redact } = context;
  // Anyone who can post a status chooses its link.
  const isOurs = url?.startsWith(`${about.url}/`) && redact(url) === url;
  const link = url && isOurs ? url : `${about.url}/pull/${row.pull.number}/checks`;
  // A check's title can name findings and authors.
  const says =
    isDetailed || gate === "red-marker"
      ? redact(plain(headline))
      : `${wouldBe ? `would be ${wouldBe}` : state}: see the check`;
  return html`<dt class="state ${wouldBe ?? state}">${gate}</dt>
    <dd><a href="${link}">${says}</a>
    ${isOutdated(verdict, row) ? html`<p class="waiting">An update is under way. GitHub still shows this result, which will change to ${row.markerNow?.state ?? null}.</p>` : null}
    ${isDetailed && summary ? excerptOf(redact(summary), verdict) : null}</dd>`;
}
