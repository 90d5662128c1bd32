import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { launch, spawnApp, until } from "../support/app-process.js";
import { CLI, expectExit, expectReport, teamgate } from "../support/cli.js";
import { startFakeGitHub } from "../support/github/index.js";
import { deliver } from "../support/github/outbox.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";

function scratch() {
  const dir = mkdtempSync(join(tmpdir(), "teamgate-app-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return dir;
}

async function fake() {
  const github = await startFakeGitHub();
  onTestFinished(() => github.close());
  const repo = github.createRepo("acme/web", { files: { ".github/team.yaml": TEAM_FILE } });
  const open = (head, message = signedCommit("Work")) =>
    repo.openPull({ head, body: signedText("A change."), commits: [{ message }] });
  return { github, repo, open };
}

it("refuses to start without a webhook secret, or with half a key", async () => {
  const { github } = await fake();
  const cwd = scratch();
  const unsigned = await teamgate(["serve"], { cwd, env: { ...github.appEnv, WEBHOOK_SECRET: "", PORT: "0" } });
  expectExit(unsigned, "serve.failed");
  expect(unsigned.stderr).toContain("teamgate: WEBHOOK_SECRET is not set");
  expect(github.calls.list).toEqual([]);

  const cut = launch({ ...github.appEnv, PRIVATE_KEY: github.privateKey.slice(0, 200) }, { cwd });
  expect(await cut.exited).toBe(2);
  expect(cut.stderr).toMatch(/^teamgate: neither PRIVATE_KEY nor .*\nrepair: .*\n$/);
  expectExit(await teamgate(["serve", "extra"]), "serve.invocation");
});

it("resyncs at start and on its timer, reports on itself, and logs neither secrets nor users' text", async () => {
  const { github, open } = await fake();
  const missed = open("before-start");
  github.outbox.take();
  const app = await spawnApp(github, { TEAMGATE_RESYNC_SECONDS: "1", LOG_LEVEL: "trace" }, { cwd: scratch() });
  onTestFinished(() => app.kill());
  await until(() => missed.result("teamgate/signatures"));

  github.faults.fail("POST /repos/acme/web/check-runs", { status: 422, message: "Validation Failed: SECRET-3" });
  const leaky = open("SECRET-1", "Use SECRET-2");
  const [opened] = github.outbox.take("pull_request");
  expect(await deliver(`${app.url}/api/github/webhooks`, "another secret", opened)).toBe(400);
  expect(await github.deliver(app.url, [opened])).toEqual([200]);
  await until(() => leaky.result("teamgate/signatures")?.state === "failure");
  missed.edit({ body: "No signature" });
  await until(() => missed.result("teamgate/signatures").state === "failure");
  await app.deliver();
  await app.idle();

  expect(await (await fetch(`${app.url}/healthz`)).json()).toEqual({ status: "ok" });
  expect((await fetch(`${app.url}/SECRET-4`)).status).toBe(404);
  // The connection is closed on a sender that is still writing, so it may not get to read the answer.
  const huge = { ...opened, payload: { ...opened.payload, padding: "x".repeat(25 * 1024 * 1024) } };
  expect(await app.deliver([huge]).catch(() => [413])).toEqual([413]);
  expect(await app.metric("teamgate_api_budget_remaining")).toBe(5000);
  for (const series of ["time_to_verdict_seconds_count", 'verdicts_total{gate="signatures",state="refused"}'])
    expect(await app.metric(`teamgate_${series}`)).toBeGreaterThan(0);

  expect(await app.kill("SIGINT")).toBe(0);
  const lines = app.stdout.trim().split("\n").map(JSON.parse);
  expect(lines).toContainEqual(expect.objectContaining({ msg: "job failed", cause: expect.stringContaining("422") }));
  expect(lines).toContainEqual(expect.objectContaining({ msg: "judged", number: leaky.number, commit: leaky.head }));
  expect(app.stdout + app.stderr).not.toMatch(/SECRET-\d|ghs_|sha256=|PRIVATE KEY|fake-webhook-secret/);
});

it("serves from a .env file in any folder, and finishes its job on SIGTERM", async () => {
  const { github, open } = await fake();
  const cwd = scratch();
  const lines = Object.entries(github.appEnv).map(([name, value]) => `${name}="${value}"\n`);
  writeFileSync(join(cwd, ".env"), `\uFEFF${lines.join("\n")}`.replaceAll("\n", "\r\n"));
  const cli = launch({}, { args: [CLI, "serve", "--json"], cwd });
  onTestFinished(() => cli.kill());
  const url = await cli.listening();

  const held = github.faults.hold(/compare/);
  const pr = open("search");
  await github.deliver(`${url}/api/github/webhooks`);
  await held.reached;
  const exited = cli.kill("SIGTERM");
  await until(() => cli.stderr.includes('"msg":"stopping"'));
  held.release();
  expectExit({ ...cli, code: await exited }, "serve.stopped");
  expectReport("serve", JSON.parse(cli.stdout));
  expect(pr.result("teamgate/signatures").state).toBe("success");
});
