import { type Html, html } from "../../base/html.js";
import { counted, minuteOf } from "../../base/strings.js";
import type { Redact } from "../../policy/redact.js";
import type { RedPeriod, Timeline } from "../timeline.js";

const DAYS = 14;
const SPAN_MS = DAYS * 86_400_000;
/** In percent. A period of a few minutes would otherwise be too thin to see. */
const MIN_WIDTH = 0.4;

export function timelineHtml(branch: string, { periods, knownFrom }: Timeline, now: Date, redact: Redact): Html {
  const start = now.getTime() - SPAN_MS;
  const percentAt = (time: string | null): number =>
    time ? Math.min(Math.max(((Date.parse(time) - start) / SPAN_MS) * 100, 0), 100) : 100;
  const shown = periods.filter((period) => period.branch === branch && percentAt(period.until) > 0);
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
  const summary = `${counted(shown.length, "marker")} in ${DAYS} days`;
  return html`
    <svg role="img" aria-label="${summary}">
      <rect class="green" width="100%" height="18"/>
      <rect class="unknown" width="${knownFrom ? percentAt(knownFrom).toFixed(2) : 0}%" height="18"/>
      ${bars}
    </svg>
    <div class="axis faint"><span>${DAYS} days ago</span><span>now</span></div>
    ${shown.length === 0 ? null : html`<details class="faint"><summary>${summary}</summary><ul>${shown.toReversed().map((period) => html`<li>${describe(period)}</li>`)}</ul></details>`}`;
}
