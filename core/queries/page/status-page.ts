import type { Failure } from "../../base/failure.js";
import { type Html, html, htmlOf } from "../../base/html.js";
import { minuteOf, shortSha } from "../../base/strings.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Marker } from "../../ledger/events.js";
import { nameOf } from "../../policy/actor.js";
import { observingText } from "../../verdict/observed.js";
import { ownerOrLead } from "../../verdict/ways-out.js";
import type { BranchState, Overview } from "../overview.js";
import { statsLimits, statsTables } from "../stats/tables.js";
import { type Stats, wouldStop } from "../stats.js";
import type { Timeline } from "../timeline.js";
import { type PullsView, pullsHtml } from "./pulls.js";
import { timelineHtml } from "./timeline.js";

interface StatusView extends Omit<Overview, "pulls">, PullsView {
  context: RepoContext;
  /** Null when the ledger or the policy cannot be read. */
  timeline: Timeline | null;
  stats: Stats | null;
}

export function statusPage(view: StatusView): Html {
  const { context, problem, branches, markers } = view;
  const observing = observingText(context.policy);
  const { counts, sections } = pullsHtml(view);
  return html`<p class="faint">Teamgate, as of ${minuteOf(context.now().toISOString())}. <a href="${context.about.url}">Open on GitHub</a></p>
  ${counts}
  ${observing ? html`<article>${observing}</article>` : null}
  ${problem && problemHtml(problem, context)}
  <h2>Integration branches</h2>
  ${branches.map((branch) => branchHtml(branch, view))}
  ${markers.map((marker) => markerHtml(marker, context))}
  ${sections}
  ${view.stats && statsHtml(view.stats, view)}`;
}

function problemHtml({ message, repair }: Failure, { redact }: RepoContext): Html {
  return html`<article role="alert"><h2>Every gate is undecided</h2>
    <p>Cause: ${redact(message)}</p>${repair && html`<p>Repair: ${redact(repair)}</p>`}</article>`;
}

export function branchStateHtml({ name, state, frozen, isMissing }: BranchState): Html {
  const word = isMissing && state === "green" ? "missing" : frozen ? "frozen" : state;
  return html`<code>${name}</code><span class="state ${word}">${word}</span>`;
}

function branchHtml(branch: BranchState, { timeline, markers, context }: StatusView): Html {
  const { name, state, frozen, suites, isMissing } = branch;
  const isUnrecorded = state === "red" && !frozen && !markers.some((one) => one.branch === name && !one.freeze);
  return html`<article>
    <h3>${branchStateHtml(branch)}</h3>
    <p class="faint">${watchingText(branch, context)}</p>
    ${isUnrecorded ? html`<p>A suite failed, but Teamgate could not record that in the ledger. An owner should run <code>teamgate doctor</code> to see why.</p>` : null}
    ${timeline && !isMissing ? timelineHtml(name, timeline, suites.length > 0 && !isUnrecorded, context) : null}
  </article>`;
}

function watchingText({ suites, isMissing }: BranchState, { policyError, redact }: RepoContext): string {
  if (isMissing) return "This branch does not exist. Correct the list under integration in .github/teamgate.yml.";
  if (policyError) return "Until the policy is corrected, Teamgate cannot tell which suites to watch.";
  return suites.length > 0 ? `Watching ${redact(suites.join(", "))}` : "No suite is watched";
}

function markerHtml(marker: Marker, { about: { url }, policy }: RepoContext): Html {
  const { id, branch, reason, since, failed_at = since, issue, claimed_by, fixes, freeze } = marker;
  const commit = marker.first_commit ?? marker.commit;
  return html`<article>
    <h3><span>${id} on <code>${branch}</code>: ${reason}</span>${issue ? html`<a class="state" href="${url}/issues/${issue}">#${issue}</a>` : null}</h3>
    <p>Since ${minuteOf(failed_at)}${commit && html`, at <a href="${url}/commit/${commit}"><code>${shortSha(commit)}</code></a>`}.
      ${freeze ? `Frozen until ${freeze.until ? minuteOf(freeze.until) : "it is cleared"}.` : claimed_by ? `Claimed by ${nameOf(claimed_by)}.` : "Nobody has claimed it."}
      ${fixes.map(({ pull }) => html`<a href="${url}/pull/${pull}">#${pull}</a> was admitted as a fix. `)}</p>
    <p class="faint">Who can admit a fix or clear it: ${htmlOf(ownerOrLead(policy))}</p>
  </article>`;
}

function statsHtml(stats: Stats, { context, rows }: StatusView): Html {
  // A table scrolls sideways on a phone, so it has to be reachable by keyboard.
  const tables = statsTables(stats, wouldStop(context.policy, rows)).map(
    ({ columns, rows }) => html`<article class="table" tabindex="0"><table>
      <tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr>
      ${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}
    </table></article>`,
  );
  return html`<details id="stats"><summary><h2>Statistics since ${stats.from.slice(0, 10)}</h2></summary>
    ${tables}
    <p class="faint">${statsLimits(stats).join(" ")} These are up to an hour old. For current figures, run <code>teamgate stats</code>.</p>
  </details>`;
}
