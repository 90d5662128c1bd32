import { LRUCache } from "lru-cache";
import type { Probot } from "probot";
import { type Html, html } from "../../core/base/html.js";
import { type Handler, onGet, viewReply } from "../http.js";
import { page, webhookAdvice } from "./page.js";

/** The App's details, or null if GitHub did not answer. */
type Listing = { app: { id: number; html_url: string } | null };

/** The page at `/`: what to do once the App runs. */
export function homeRoute(probot: Probot, webhookPath: string): Handler {
  // The page needs no login, so its visitors share one call a minute.
  const listing = new LRUCache<"app", Listing>({
    max: 1,
    ttl: 60_000,
    fetchMethod: async (): Promise<Listing> => {
      const reply = await (await probot.auth()).rest.apps.getAuthenticated().catch(() => null);
      return { app: reply?.data ?? null };
    },
  });
  return onGet(/^\/$/, async () => {
    const { app } = await listing.forceFetch("app");
    return viewReply(200, page("Teamgate is running", nextSteps(app, webhookPath)));
  });
}

function nextSteps(app: Listing["app"], webhookPath: string): Html {
  const install = app
    ? html`<a href="${app.html_url}/installations/new">Install the App</a> on your repositories.`
    : html`Install the App from its page on GitHub. There is no link here because GitHub did not say which App this is.
      If that lasts more than a minute, check <code>APP_ID</code> and the private key.`;
  return html`<ol>
    <li>${install}</li>
    <li>In a clone of each, run <code>teamgate init --observe</code> and merge what it writes.
      Every pull request then shows its verdicts, and none is blocked.</li>
    <li>To enforce them, remove <code>observe</code> from <code>.github/teamgate.yml</code>, merge that, and run
      <code>teamgate protect --app ${app?.id ?? "<App ID>"}</code>.</li>
  </ol>
  <p>A repository's status page is at <code>/status/&lt;owner&gt;/&lt;name&gt;</code> on this server,
    and <code>/status/&lt;owner&gt;</code> lists them.
    A private repository has one only with <code>badges: public</code> or <code>detailed</code> in its settings.</p>
  <p class="faint">Did you register the App without an address? ${webhookAdvice(webhookPath)}</p>`;
}
