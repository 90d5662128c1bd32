import type { Failure } from "../../core/base/failure.js";
import { type Html, html } from "../../core/base/html.js";
import { page, webhookAdvice } from "../views/page.js";
import type { SavedApp } from "./credentials.js";
import type { Answers, Registration } from "./manifest.js";

export function questionsPage({ account, isOrganization, name, address }: Answers, problem?: Failure): string {
  return page(
    "Register your Teamgate App",
    html`${problemHtml(problem)}
    <form action="/probot/register">
      <label>The GitHub account that owns your repositories <input name="account" value="${account}" required></label>
      <label><input type="checkbox" name="organization" ${isOrganization ? "checked" : null}> It is an organization</label>
      <label>The App's name <input name="name" value="${name}" placeholder="&lt;account&gt;-teamgate"></label>
      <p class="faint">No other App or account on GitHub may have the same name.</p>
      <label>This server's public address
        <input name="address" value="${address}" placeholder="https://teamgate.example.com"></label>
      <p class="faint">GitHub sends webhooks there, and refuses localhost. Leave it empty to register with the webhook
        switched off. To use a smee.io tunnel, restart with <code>WEBHOOK_PROXY_URL</code> set to its address;
        your repositories' events then pass through that service.</p>
      <button>Continue</button>
    </form>
    <p><a href="/probot/import">Use an App that you already have</a></p>`,
  );
}

export function confirmPage({ name, webhook, target, manifest }: Registration, state: string, path: string): string {
  return page(
    `Register ${name}`,
    html`<p>GitHub will create a private App with the permissions in <code>app.yml</code>, and send you back here.</p>
    <p>${webhook ? html`Its webhooks will go to <code>${webhook}</code>.` : html`Its webhook will be switched off. ${webhookAdvice(path)}`}</p>
    <form action="${target}?state=${state}" method="post">
      <button name="manifest" value="${JSON.stringify(manifest)}">Register on GitHub</button>
    </form>`,
  );
}

export function importPage(state: string, problem?: Failure): string {
  return page(
    "Use an App that you already have",
    html`${problemHtml(problem)}
    <p>Copy these from the App's settings on GitHub. It needs the permissions and events in <code>app.yml</code>.</p>
    <form action="/probot/import?state=${state}" method="post">
      <label>App ID <input name="appId" required></label>
      <label>Webhook secret <input name="webhook_secret" type="password" required></label>
      <label>Private key, the whole .pem file <textarea name="pem" rows="6" required></textarea></label>
      <button>Save</button>
    </form>
    <p><a href="/probot">Register a new App</a></p>`,
  );
}

export function restartPage({ page: appPage, isSecretShared }: SavedApp): string {
  return page(
    "Restart Teamgate",
    html`<p>The App's credentials are saved in <code>.env</code>. Stop this process, start it again in the same folder,
      and reload this page for the next steps.</p>
    ${isSecretShared ? null : html`<p>GitHub made no webhook secret. Copy <code>WEBHOOK_SECRET</code> from that file to the App's settings.</p>`}
    ${appPage ? html`<p>You can already <a href="${appPage}/installations/new">install the App</a> on your repositories.</p>` : null}`,
  );
}

function problemHtml(problem: Failure | undefined): Html | null {
  if (!problem) return null;
  const sentences = [problem.message, problem.repair ?? []].flat();
  return html`<article role="alert">${sentences.map((text) => `${text.charAt(0).toUpperCase()}${text.slice(1)}.`).join(" ")}</article>`;
}
