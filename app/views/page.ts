import { type Html, html } from "../../core/base/html.js";
import { STATUS_STYLE } from "../../core/queries/page/style.js";

/** A whole page. It loads no script, font or image. */
export function page(title: string, body: Html, layout: "prose" | "wide" = "prose"): string {
  return html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${STATUS_STYLE}</style>
<main class="${layout}">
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
