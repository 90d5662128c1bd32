import { generateKeyPairSync } from "node:crypto";
import { Octokit } from "@octokit/rest";
import { createEmulator } from "emulate";
import { expect, it, onTestFinished, vi } from "vitest";
import { freePort } from "../support/app-process.js";
import { APP_GRANTS, startApp } from "../support/hosts.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";

// Our fake and our App could share a wrong belief about GitHub. This stand-in was written by others.
// It has no commit statuses, so the red-marker gate cannot be tried on it.
it("refuses, repairs and records a finding on an independent stand-in, by its own webhooks", async () => {
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" });
  const app = await startApp({ apiUrl: url, appEnv: { APP_ID: "1", PRIVATE_KEY: key, WEBHOOK_SECRET: "secret" } });
  const emulator = await createEmulator({
    service: "github",
    port,
    hostname: "127.0.0.1",
    baseUrl: url,
    seed: {
      tokens: { person: { login: "maintainer", scopes: ["repo"] } },
      github: {
        users: [{ login: "maintainer" }],
        repos: [{ owner: "maintainer", name: "web", auto_init: true }],
        apps: [
          {
            ...{ app_id: 1, slug: "teamgate", name: "Teamgate", private_key: key, ...APP_GRANTS },
            ...{ webhook_url: `${app.url}/api/github/webhooks`, webhook_secret: "secret" },
            installations: [{ installation_id: 1, account: "maintainer", repository_selection: "all" }],
          },
        ],
      },
    },
  });
  onTestFinished(async () => {
    await app.stop();
    await emulator.close();
  });

  const { rest } = new Octokit({ auth: "person", baseUrl: url });
  const where = { owner: "maintainer", repo: "web" };
  const write = async (branch, path, text, message) =>
    (await rest.repos.createOrUpdateFileContents({ ...where, branch, path, message, content: btoa(text) })).data.commit
      .sha;
  const result = async (ref, name) =>
    (await rest.checks.listForRef({ ...where, ref, filter: "all" })).data.check_runs
      .filter((run) => run.name === name)
      .sort((a, b) => b.id - a.id)[0];
  const eventually = (ref, name, wanted) =>
    vi.waitFor(async () => expect(await result(ref, name)).toMatchObject(wanted), { timeout: 20_000 });

  await write("main", ".github/teamgate.yml", "owners: [maintainer]\nsuites: [CI]", "Add the settings");
  const sha = await write("main", ".github/team.yaml", TEAM_FILE, "Add the team");
  await rest.git.createRef({ ...where, ref: "refs/heads/search", sha });
  const head = await write("search", "search.ts", "export {};\n", signedCommit("Add search"));
  await rest.pulls.create({ ...where, head: "search", base: "main", title: "Add search", body: "Unsigned." });
  await eventually(head, "teamgate/signatures", {
    conclusion: "failure",
    output: { title: expect.stringContaining("The body does not say which agent wrote it") },
  });

  await rest.pulls.update({ ...where, pull_number: 1, body: signedText("Signed.") });
  await eventually(head, "teamgate/signatures", { conclusion: "success" });

  await rest.issues.createComment({
    ...where,
    issue_number: 1,
    body: signedText("/teamgate finding Drops a row", "gemini"),
  });
  await eventually(head, "teamgate/review", {
    conclusion: "failure",
    output: { title: expect.stringContaining("F1") },
  });
  const { data } = await rest.repos.getContent({ ...where, ref: "teamgate/ledger", path: "threads/0/0/1.jsonl" });
  expect(JSON.parse(atob(data.content))).toMatchObject({ type: "finding.raised", claim: { title: "Drops a row" } });
});
