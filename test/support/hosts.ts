import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Probot } from "probot";
import { parse } from "yaml";
import { runAction } from "../../action/run-action.js";
import { handlersOf } from "../../app/handlers.js";
import { PlainOctokit } from "../../app/installations.js";
import { readOptions } from "../../app/options.js";
import { startService } from "../../app/service.js";

const project = (path) => parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"));
const manifest = project("app.yml");
const workflow = project("action/workflows/teamgate.yml");
const relay = project("action/workflows/teamgate-relay.yml");

/** What the fake grants the App: exactly what app.yml asks for. */
export const APP_GRANTS = { permissions: manifest.default_permissions, events: manifest.default_events };
export const WORKFLOW_PERMISSIONS = Object.fromEntries(
  Object.entries(workflow.permissions).map(([name, level]) => [name.replace("-", "_"), level]),
);

/** The audit waits minutes before it records a direct push. So a push is dated back, unless the test makes reads lag. */
function datedBack(github, event) {
  if (event.name !== "push" || github.lags?.active) return event;
  const pushed_at = Math.floor(github.clock.now() / 1000) - 600;
  return { ...event, payload: { ...event.payload, repository: { ...event.payload.repository, pushed_at } } };
}

/** The real App in this process, behind its real webhook endpoint. */
export async function startApp(github, env = {}) {
  const { APP_ID, PRIVATE_KEY, WEBHOOK_SECRET } = github.appEnv;
  const probot = new Probot({
    appId: APP_ID,
    privateKey: PRIVATE_KEY,
    secret: WEBHOOK_SECRET,
    baseUrl: github.apiUrl ?? `${github.url}/api/v3`,
    logLevel: process.env.LOG_LEVEL ?? "silent",
    Octokit: PlainOctokit,
  });
  const webhooks = await probot.getNodeMiddleware();
  const service = startService(probot, readOptions({ WEBHOOK_SECRET, TEAMGATE_WRITES_PER_MINUTE: "1000000", ...env }));
  const server = createServer(async (request, response) => {
    for (const handler of [webhooks, ...handlersOf(service)]) if (await handler(request, response)) return;
    response.writeHead(404).end();
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    service,
    /** Delivers events, and waits for the work they cause. */
    async handle(events) {
      await github.deliver(
        `${url}/api/github/webhooks`,
        (events ?? github.outbox.take()).map((event) => datedBack(github, event)),
      );
      await service.scheduler.idle();
      await service.queue.idle();
    },
    async stop() {
      await service.stop();
      server.closeAllConnections();
      server.close();
    },
  };
}

/** The runner's environment for one step, with the inputs mapped as action.yml maps them. */
export function stepEnvironment(github, repo, event, inputs, dir) {
  const action = project("action.yml");
  const isFork = event.payload.pull_request && event.payload.pull_request.head.repo?.full_name !== repo.fullName;
  const token = repo.workflowToken({ permissions: WORKFLOW_PERMISSIONS, readOnly: Boolean(isFork) });
  const given = (name) => String({ token, ...inputs }[name] ?? action.inputs[name].default);
  const files = {
    GITHUB_EVENT_PATH: JSON.stringify(datedBack(github, event).payload),
    GITHUB_OUTPUT: "",
    GITHUB_STEP_SUMMARY: "",
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(dir, name), text);
  return {
    ...Object.fromEntries(
      Object.entries(action.runs.steps.at(-1).env).map(([name, value]) => [
        name,
        given(/inputs\.([\w-]+)/.exec(value)[1]),
      ]),
    ),
    ...Object.fromEntries(Object.keys(files).map((name) => [name, join(dir, name)])),
    GITHUB_EVENT_NAME: event.name,
    GITHUB_API_URL: github.url,
    GITHUB_SERVER_URL: github.url,
    GITHUB_REPOSITORY: repo.fullName,
    GITHUB_RUN_ID: "1",
  };
}

export function stepResults(env) {
  const written = readFileSync(env.GITHUB_OUTPUT, "utf8").matchAll(/^(\w+)<<(\S+)\n([\s\S]*?)\n\2$/gm);
  const outputs = Object.fromEntries([...written].map(([, name, , value]) => [name, value]));
  return {
    verdict: outputs.verdict,
    report: outputs.report && JSON.parse(outputs.report),
    summary: readFileSync(env.GITHUB_STEP_SUMMARY, "utf8"),
  };
}

/** One run of the real Action, in this process to spare its start-up. Runs must not overlap, as they share `process.env`. */
export async function runStep(github, repo, event, inputs = {}) {
  const dir = mkdtempSync(join(tmpdir(), "teamgate-step-"));
  const env = stepEnvironment(github, repo, event, inputs, dir);
  const [before, write] = [{ ...process.env }, process.stdout.write];
  let log = "";
  Object.assign(process.env, env);
  process.stdout.write = (text) => {
    log += text;
    return true;
  };
  try {
    return { code: await runAction(), log, ...stepResults(env) };
  } finally {
    process.stdout.write = write;
    for (const name of Object.keys(env)) delete process.env[name];
    Object.assign(process.env, before);
    rmSync(dir, { recursive: true });
  }
}

function listens({ on }, { name, action, byWorkflow, payload }) {
  if (name === "push" && !on.push?.branches.some((branch) => payload.ref === `refs/heads/${branch}`)) return false;
  return !byWorkflow && name in on && (on[name]?.types?.includes(action) ?? true);
}

/** What the shipped workflow's `if` says of a comment's event. */
function startsRun({ action, payload: { comment, pull_request: pull, sender } }) {
  const isCommand = comment.body.includes("/teamgate") && (action === "created" || pull);
  return isCommand || workflow.jobs.teamgate.if.includes(`"${sender.login}"`);
}

/** The shipped workflow and its relay, started by the events that their `on:` names. Every workflow counts as listed. */
export function startWorkflows(github, repo) {
  const runs = [];
  return {
    runs,
    async handle(events) {
      for (const event of events.filter(
        ({ payload }) => (payload.repository?.full_name ?? repo.fullName) === repo.fullName,
      )) {
        const { comment, pull_request: pull } = event.payload;
        if (listens(workflow, event) && (!comment || startsRun(event))) runs.push(await runStep(github, repo, event));
        if (listens(relay, event) && pull.head.repo?.full_name !== repo.fullName) {
          repo.runWorkflow({
            name: relay.name,
            sha: pull.head.sha,
            branch: pull.head.ref,
            event: event.name,
            conclusion: "success",
          });
        }
      }
    },
    async stop() {},
  };
}
