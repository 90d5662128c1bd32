import { existsSync, mkdirSync, readFileSync, rmdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { describe, expect, it, onTestFinished } from "vitest";
import { planRegistration } from "../../app/setup/manifest.js";
import { launch, until } from "../support/app-process.js";
import { tempDir } from "../support/git-repo.js";
import { startFakeGitHub } from "../support/github/index.js";
import { deliver } from "../support/github/outbox.js";
import { TEAM_FILE } from "../support/team.js";

const attribute = (page, name) =>
  new RegExp(`${name}="([^"]*)"`).exec(page)[1].replaceAll("&quot;", '"').replaceAll("&amp;", "&");

/** The App's process in an empty folder, with no credentials. */
async function unregistered() {
  const github = await startFakeGitHub();
  onTestFinished(() => github.close());
  const cwd = tempDir();
  const start = async () => {
    const app = launch({ GHE_HOST: github.appEnv.GHE_HOST, GHE_PROTOCOL: "http" }, { cwd });
    onTestFinished(() => app.kill());
    const url = await app.listening();
    return { url, open: (path, init) => fetch(new URL(path, url), init), kill: app.kill };
  };
  const app = await start();
  /** Fills the form in, and agrees on GitHub. Gives the address that GitHub sends the browser back to. */
  const submit = async (answers, secret) => {
    const page = await (await app.open(`/probot/register?${new URLSearchParams(answers)}`)).text();
    const [target, manifest] = [attribute(page, "action"), JSON.parse(attribute(page, "value"))];
    return { page, target, manifest, back: github.registerApp(target, manifest, secret) };
  };
  const restart = () => app.kill().then(start);
  return { github, app, submit, restart, envFile: join(cwd, ".env") };
}

it("registers from localhost, asks for a restart, and then shows the next steps and judges a pull request", async () => {
  const { github, app, submit, restart, envFile } = await unregistered();
  expect(await (await app.open("/")).text()).toContain('name="address" value=""');
  const { page, target, manifest, back } = await submit({ account: " @acme ", organization: "on" });
  expect(target).toContain(`${github.url}/organizations/acme/settings/apps/new?state=`);
  expect(manifest).toMatchObject({ name: "acme-teamgate", public: false, hook_attributes: { active: false } });
  expect(page).toContain("tick <b>Active</b>");

  writeFileSync(envFile, "LOG_LEVEL=info", { mode: 0o644 });
  const done = await app.open(back);
  expect([done.url, await done.text()]).toEqual([`${app.url}/`, expect.stringContaining("Restart Teamgate")]);
  expect(statSync(envFile).mode & 0o077).toBe(0);

  const running = await restart();
  const home = await (await running.open("/")).text();
  expect(attribute(home, "href")).toBe(`${github.webUrl}/apps/${github.app.slug}/installations/new`);
  expect(home).toMatch(/teamgate init --observe[\s\S]*\/status\/&lt;owner&gt;\/&lt;name&gt;/);
  const repo = github.createRepo("acme/web", { files: { ".github/team.yaml": TEAM_FILE } });
  const pr = repo.openPull({ head: "search", commits: [{ message: "Unsigned" }] });
  await github.deliver(`${running.url}/api/github/webhooks`);
  await until(() => pr.result("teamgate/signatures")?.state === "failure");
  expect(github.violations).toEqual([]);
});

it("says why a registration was not finished, and keeps a code that is still good", async () => {
  const { github, app, submit, envFile } = await unregistered();
  const refusal = async (path) => {
    const response = await app.open(path);
    expect(response.status).toBe(400);
    return response.text();
  };
  expect(await refusal('/probot/register?account=acme&address=localhost:3000/"><b>')).not.toContain('"><b>');

  const { back } = await submit({ account: "acme" }, null);
  expect(await refusal(back.replace(/state=.*/, "state=other"))).toContain("was not started here");
  mkdirSync(envFile);
  expect(await refusal(back)).toContain(".env cannot be written");
  rmdirSync(envFile);
  github.faults.fail(/conversions/, { status: 502 });
  expect(await refusal(back)).toContain("Reload this page");

  github.clock.advance(-61 * 60_000);
  const old = await submit({ account: "acme" });
  github.clock.advance(61 * 60_000);
  expect(await refusal(old.back)).toContain("The registration code has expired");

  expect(await (await app.open(back)).text()).toContain("GitHub made no webhook secret");
  expect(parseEnv(readFileSync(envFile, "utf8")).WEBHOOK_SECRET).toMatch(/^[0-9a-f]{40}$/);
});

it("imports an App whose secret has a # and a quote, and then accepts only the whole secret", async () => {
  const { github, app, restart, envFile } = await unregistered();
  const secret = 'k9#re"st\\n';
  const action = attribute(await (await app.open("/probot/import")).text(), "action");
  const fields = { appId: `${github.app.id}`, pem: github.privateKey.replaceAll("\n", "\r\n"), webhook_secret: secret };
  const post = (to, changed) => app.open(to, { method: "POST", body: new URLSearchParams({ ...fields, ...changed }) });
  for (const bad of [{ appId: "acme" }, { pem: "half a key" }, { webhook_secret: "" }, { webhook_secret: "'\"`#" }])
    expect((await post(action, bad)).status).toBe(400);
  expect((await post("/probot/import")).status).toBe(400);
  const json = { method: "POST", headers: { "content-type": "application/json" }, body: "{" };
  expect(await (await app.open("/probot/import", json)).text()).toContain("not valid JSON");
  expect(existsSync(envFile)).toBe(false);
  expect(await (await post(action)).text()).toContain("Restart Teamgate");

  github.faults.fail(/^GET \/app$/, { status: 401, times: 100 });
  const { url, open } = await restart();
  const ping = { id: "1", name: "ping", payload: {} };
  expect([await deliver(url, "k9", ping), await deliver(url, secret, ping)]).toEqual([400, 200]);
  expect(await (await open("/")).text()).toContain("GitHub did not say which App this is");
});

it("refuses to start from a .env file that would cut the secret off", async () => {
  const cwd = tempDir();
  writeFileSync(join(cwd, ".env"), "APP_ID=1\r\nWEBHOOK_SECRET=k9#rest\r\n");
  const app = launch({}, { cwd });
  expect(await app.exited).toBe(2);
  expect(app.stderr).toContain("WEBHOOK_SECRET in .env would be cut off at its #");
});

describe("the manifest", () => {
  const plan = (answers, env = {}) =>
    planRegistration({}, { account: "acme", name: "", address: "", ...answers }, "http://localhost:3000", env);

  it.each([
    ["Gates.Example.com", {}, "https://gates.example.com/api/github/webhooks"],
    ["https://gates.example.com/", { WEBHOOK_PATH: "/hook" }, "https://gates.example.com/hook"],
    ["https://tunnel.example.com/abc", {}, "https://tunnel.example.com/abc"],
    ["http://10.0.0.5:3000", { GHE_HOST: "git.example.com" }, "http://10.0.0.5:3000/api/github/webhooks"],
  ])("sends webhooks for %s to the right path", (address, env, url) => {
    expect(plan({ address }, env).manifest.hook_attributes).toEqual({ url, active: true });
  });

  it.each(["LOCALHOST:3000", "127.0.0.1", "http://[::1]", "192.168.1.4", "laptop", "ftp://example.com", "a b"])(
    "cannot have the address %s",
    (address) => expect(() => plan({ address })).toThrow("GitHub cannot send webhooks"),
  );

  it("has a name that GitHub accepts", () => {
    expect(plan({ account: "a".repeat(39) }).name).toHaveLength(34);
    expect(() => plan({ name: "Teamgate" })).toThrow("belongs to another account");
    expect(() => plan({ account: "acme/web" })).toThrow("not a GitHub login");
  });
});
