import { type Html, html, htmlOf } from "../../base/html.js";
import { minuteOf, shortSha } from "../../base/strings.js";
import { plain, type Text, t } from "../../base/text.js";
import type { Marker } from "../../ledger/events.js";
import { nameOf } from "../../policy/actor.js";
import type { Policy } from "../../policy/policy.js";
import type { Redact } from "../../policy/redact.js";
import { isAgainst, observingText } from "../../verdict/observed.js";
import { type Verdict, worstOf } from "../../verdict/verdict.js";
import { anOwner, ownerOrLead } from "../../verdict/ways-out.js";
import type { Overview } from "../overview.js";
import type { Timeline } from "../timeline.js";
import { STATUS_STYLE } from "./style.js";
import { timelineHtml } from "./timeline.js";

export interface StatusView extends Overview {
  name: string;
  url: string;
  now: Date;
  policy: Policy;
  redact: Redact;
  timeline: Timeline;
}

export function statusPage(view: StatusView): string {
  const { name, url, now, problem, branches, markers, pulls, openPulls, redact } = view;
  const observing = observingText(view.policy);
  const none = (what: string): Html => html`<p class="faint">${what}</p>`;
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${name} · Teamgate</title>
<style>${STATUS_STYLE}</style>
<main>
  <h1><a href="${url}">${name}</a></h1>
  <p class="faint">Teamgate, as of ${minuteOf(now.toISOString())}</p>
  ${observing ? html`<article>${observing}</article>` : null}
  ${problem && html`<article><h3>Every gate is ${stateHtml("undecided")}</h3><p>${redact(problem.message)}</p><p class="faint">${problem.repair}</p></article>`}
  <h2>Integration branches</h2>
  ${branches.map((branch) => branchHtml(branch, view))}
  <h2>Open markers</h2>
  ${markers.length > 0 ? markers.map((marker) => markerHtml(marker, view)) : none(problem ? "Not known." : "None.")}
  <h2>Open pull requests</h2>
  ${pulls.length > 0 ? pulls.map((pull) => pullHtml(pull, view)) : none("None.")}
  ${openPulls > pulls.length ? none(`These are the newest ${pulls.length} of ${openPulls}. teamgate status lists them all.`) : null}
</main>
</html>
`.source;
}

function stateHtml(state: string): Html {
  return html`<span class="state ${state}">${state}</span>`;
}

function branchHtml(
  { name, state, frozen, suites }: StatusView["branches"][number],
  { timeline, now, redact, problem }: StatusView,
): Html {
  return html`<article>
    <h3><code>${name}</code>${stateHtml(frozen ? "frozen" : state)}</h3>
    <p class="faint">${suites.length > 0 ? `Watching ${redact(suites.join(", "))}` : "No suite is watched"}</p>
    ${problem ? null : timelineHtml(name, timeline, now, redact)}
  </article>`;
}

function markerHtml(marker: Marker, { url, policy }: StatusView): Html {
  const { id, branch, reason, since, issue, claimed_by, fixes, freeze } = marker;
  const commit = marker.first_commit ?? marker.commit;
  return html`<article>
    <h3><span>${id} on <code>${branch}</code>: ${reason}</span>${issue ? html`<a class="state" href="${url}/issues/${issue}">#${issue}</a>` : null}</h3>
    <p>Since ${minuteOf(since)}${commit && html`, at <a href="${url}/commit/${commit}"><code>${shortSha(commit)}</code></a>`}.
      ${freeze ? `Frozen until ${freeze.until ? minuteOf(freeze.until) : "it is cleared"}.` : claimed_by ? `Claimed by ${nameOf(claimed_by)}.` : "Nobody has claimed it."}
      ${fixes.map(({ pull }) => html`<a href="${url}/pull/${pull}">#${pull}</a> was admitted as a fix. `)}</p>
    <p class="faint">Who can admit a fix or clear it: ${htmlOf(ownerOrLead(policy))}</p>
  </article>`;
}

function pullHtml({ pull, verdicts }: StatusView["pulls"][number], { url, policy, redact }: StatusView): Html {
  const blocking = verdicts.filter(isAgainst).map(
    (verdict) => html`<dt class="state ${verdict.wouldBe ?? verdict.state}">${verdict.gate}</dt>
      <dd>${redact(plain(verdict.headline))}<div class="faint">Who can act: ${htmlOf(whoCanAct(verdict, policy))}</div></dd>`,
  );
  return html`<article>
    <h3><span><a href="${url}/pull/${pull.number}">#${pull.number}</a> <code>${redact(pull.head.branch)}</code> → <code>${redact(pull.trunk)}</code>${pull.draft ? " (draft)" : null}</span>
      ${stateHtml(worstOf(verdicts)?.state ?? "undecided")}</h3>
    ${blocking.length > 0 ? html`<dl>${blocking}</dl>` : null}
  </article>`;
}

function whoCanAct(verdict: Verdict, policy: Policy): Text {
  const { gate, waysOut } = verdict;
  const state = verdict.wouldBe ?? verdict.state;
  if (waysOut.some(({ commands }) => commands.includes("/teamgate recheck")))
    return t`anyone with write access, by ${"/teamgate recheck"}`;
  if (state === "undecided") return anOwner(policy);
  if (gate === "red-marker") return ownerOrLead(policy);
  return t`${state === "waiting" ? t`whoever is named` : gate === "review" ? t`the author, then the finder` : t`the author`}, or ${anOwner(policy)}`;
}
