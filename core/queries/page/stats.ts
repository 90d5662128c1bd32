import { type Html, html } from "../../base/html.js";
import { statsLimits, statsTables } from "../stats/tables.js";
import { type Stats, wouldStop } from "../stats.js";
import type { StatusView } from "./status-page.js";

export function statsHtml(stats: Stats, { context, rows }: StatusView): Html {
  const observed = wouldStop(
    context.policy,
    rows.map(({ verdicts }) => verdicts),
  );
  // A table scrolls sideways on a phone, so it has to be reachable by keyboard.
  const tables = statsTables(stats, observed).map(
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
