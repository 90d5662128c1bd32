import { type Html, html } from "../../core/base/html.js";
import { STATUS_STYLE } from "../../core/queries/page/style.js";

/** A whole page, in the status page's style. */
export function page(title: string, body: Html): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STATUS_STYLE}
main { max-width: 42rem; }
p, li, label { display: block; margin-top: .75rem; }
li { display: list-item; }
input:not([type=checkbox]), textarea { display: block; box-sizing: border-box; width: 100%; padding: .4rem; font: inherit; }
button { margin-top: 1rem; padding: .4rem 1rem; font: inherit; }
[role=alert] { border-color: var(--refused); }
</style>
<main>
  <h1>${title}</h1>
  ${body}
</main>
</html>
`.source;
}

/** How to switch on a webhook that was registered without an address. */
export function webhookAdvice(path: string): Html {
  return html`In the App's settings on GitHub, set the webhook's URL to your public address followed by
    <code>${path}</code>, and tick <b>Active</b>. Until then, Teamgate notices changes only at its periodic resync.`;
}
