import { unescape as unescapePath } from "node:querystring";
import { makeBadge } from "badge-maker";
import { html } from "../core/base/html.js";
import { counted } from "../core/base/strings.js";
import { type Badge, NOT_FOUND, UNAVAILABLE } from "../core/queries/page/badges.js";
import { type Handler, onGet, viewReply } from "./http.js";
import { causeOf } from "./log.js";
import type { Service } from "./service.js";
import type { Shown } from "./views/last-good.js";
import { page } from "./views/page.js";

const BADGE = /^\/badge\/([\w-]+\/[\w.-]+)\/(?:branch\/(.{1,1000})|pull\/(\d{1,9}))\.(svg|json)$/;
const PAGE = /^\/status\/([\w-]+(?:\/[\w.-]+)?)\/?$/;

// It is the same for every name, so that a hidden repository cannot be told from an unknown one.
const NOT_FOUND_PAGE = page(
  "There is no status page here",
  html`<p>The address is <code>/status/&lt;owner&gt;</code> or <code>/status/&lt;owner&gt;/&lt;repository&gt;</code>. If it is right, check that:</p>
  <ul>
    <li>The App is installed on the repository.</li>
    <li>Its default branch has a team file or <code>.github/teamgate.yml</code>, and <code>teamgate doctor</code> finds no mistake in them.</li>
    <li>The settings do not say <code>badges: off</code>. A private repository needs <code>badges: public</code>,
      or <code>badges: detailed</code> to be in its owner's list too.</li>
  </ul>`,
);
const UNAVAILABLE_PAGE = page(
  "This page cannot be loaded just now",
  html`<p>GitHub did not answer, or status pages have made as many API calls as they may. Reload in a minute.</p>
  <p>That limit does not apply to the checks. To see a pull request's state now, open it on GitHub or run <code>teamgate status</code>.</p>`,
);

/** The routes of a running App, besides the webhook's and `/`. None needs a login. */
export function routesOf(service: Service): Handler[] {
  const { viewer, log } = service;
  const { registry } = service.metrics;
  const uncached = (type: string): Record<string, string> => ({ "content-type": type, "cache-control": "no-store" });

  async function settled<T>(repository: string, view: Promise<T | null>): Promise<[status: number, T | null]> {
    try {
      const shown = await view;
      return [shown ? 200 : 404, shown];
    } catch (error) {
      log.debug({ repository, cause: causeOf(error) }, "view unavailable");
      return [503, null];
    }
  }

  return [
    onGet(/^\/healthz$/, async () => {
      const problem = service.problem();
      const body = JSON.stringify({ status: problem ?? "ok" });
      return { status: problem ? 503 : 200, headers: uncached("application/json"), body };
    }),

    onGet(/^\/metrics$/, async () => ({
      status: 200,
      headers: uncached(registry.contentType),
      body: await registry.metrics(),
    })),

    onGet(PAGE, async ([name = ""]) => {
      const [status, shown] = await settled(name, name.includes("/") ? viewer.page(name) : viewer.ownerPage(name));
      if (!shown) return viewReply(status, status === 404 ? NOT_FOUND_PAGE : UNAVAILABLE_PAGE);
      const age = shown.ageMinutes
        ? html`<article role="alert">Newer data cannot be read from GitHub just now. This copy is about ${counted(shown.ageMinutes, "minute")} old. Reload in a minute.</article>`
        : null;
      return viewReply(status, page(name, html`${age}${shown.value}`, "wide"));
    }),

    onGet(BADGE, async ([repository = "", branch, pull, format]) => {
      const subject = branch ? unescapePath(branch) : Number(pull);
      const [status, shown] = await settled(repository, viewer.badge(repository, subject));
      const badge = shown ? withAge(shown) : status === 404 ? NOT_FOUND : UNAVAILABLE;
      if (format === "svg") return viewReply(status, makeBadge(badge), "image/svg+xml");
      return viewReply(status, JSON.stringify({ schemaVersion: 1, ...badge }), "application/json");
    }),
  ];
}

/** An old copy is grey, because it may no longer be true. */
function withAge({ value, ageMinutes }: Shown<Badge>): Badge {
  return ageMinutes
    ? { ...UNAVAILABLE, label: value.label, message: `${value.message} (${ageMinutes} min ago)` }
    : value;
}
