import { type Html, html } from "../../base/html.js";
import { counted, minuteOf } from "../../base/strings.js";
import type { RepoContext } from "../../context/repo-context.js";
import { type RedPeriod, TIMELINE_DAYS, TIMELINE_MS, type Timeline } from "../timeline.js";

/** In percent. A period of a few minutes would otherwise be too thin to see. */
const MIN_WIDTH = 0.4;

/** Unless the branch `isWatched`, no time is drawn green. */
export function timelineHtml(
  branch: string,
  { periods, knownFrom }: Timeline,
  isWatched: boolean,
  { now, redact }: RepoContext,
): Html {
  const start = now().getTime() - TIMELINE_MS;
  const percentAt = (time: string | null): number =>
    time ? Math.min(Math.max(((Date.parse(time) - start) / TIMELINE_MS) * 100, 0), 100) : 100;
  const shown = periods.filter((period) => redact(period.branch) === branch && percentAt(period.until) > 0);
  const describe = ({ marker, reason, from, until, isFreeze }: RedPeriod): string =>
    `${marker}${isFreeze ? " (frozen)" : ""}: ${redact(reason)}, from ${minuteOf(from)} ${until ? `to ${minuteOf(until)}` : "until now"}`;
  // Red is drawn last, so that a freeze does not hide it.
  const bars = shown
    .toSorted((a, b) => Number(b.isFreeze) - Number(a.isFreeze))
    .map((period) => {
      const width = Math.max(percentAt(period.until) - percentAt(period.from), MIN_WIDTH);
      const x = Math.min(percentAt(period.from), 100 - width);
      return html`<rect class="${period.isFreeze ? "frozen" : "red"}" x="${x.toFixed(2)}%" width="${width.toFixed(2)}%" height="18"><title>${describe(period)}</title></rect>`;
    });
  const unknown = isWatched ? percentAt(knownFrom) : 100;
  const summary = `${counted(shown.length, "marker")} in ${TIMELINE_DAYS} days`;
  return html`
    <svg role="img" aria-label="${summary}">
      <rect class="unknown" width="100%" height="18"/>
      <rect class="green" x="${unknown.toFixed(2)}%" width="${(100 - unknown).toFixed(2)}%" height="18"/>
      ${bars}
    </svg>
    <div class="axis faint"><span>${TIMELINE_DAYS} days ago</span>${unknown > 0 ? html`<span>grey: not known</span>` : null}<span>now</span></div>
    ${shown.length === 0 ? null : html`<details class="faint"><summary>${summary}</summary><ul>${shown.toReversed().map((period) => html`<li>${describe(period)}</li>`)}</ul></details>`}`;
}
