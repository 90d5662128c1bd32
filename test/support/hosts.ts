import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { data, Evaluator, Lexer, Parser } from "@actions/expressions";
import { Probot } from "probot";
import { parse } from "yaml";
import { runAction } from "../../action/run-action.js";
import { PlainOctokit } from "../../app/installations.js";
import { readOptions } from "../../app/options.js";
import { routesOf } from "../../app/routes.js";
import { Service } from "../../app/service.js";
import { needsEveryPass, withEveryPass } from "../../core/local/init/rules/workflows.js";
import { loadOwnPolicy } from "../../core/policy/load-policy.js";
import { SETTINGS_PATH, TEAM_PATHS } from "../../core/policy/policy.js";

const shipped = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const project = (path) => parse(shipped(path));
const manifest = project("app.yml");
const action = project("action.yml");
const workflow = project("action/workflows/teamgate.yml");
const workflowForEveryPass = parse(withEveryPass(shipped("action/workflows/teamgate.yml")));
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
  const service = new Service(probot, readOptions({ WEBHOOK_SECRET, TEAMGATE_WRITES_PER_MINUTE: "1000000", ...env }));
  const server = createServer(async (request, response) => {
    for (const handler of [webhooks, ...routesOf(service)]) if (await handler(request, response)) return;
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
  const before = Object.keys(env).map((name) => [name, process.env[name]]);
  const { write } = process.stdout;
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
    for (const [name, value] of before) {
      if (value === undefined) delete process.env[name];
      else process.env[name] = value;
    }
    rmSync(dir, { recursive: true });
  }
}

function listens({ on }, { name, action, byWorkflow, payload }) {
  if (name === "push" && !on.push?.branches.some((branch) => payload.ref === `refs/heads/${branch}`)) return false;
  return !byWorkflow && name in on && (on[name]?.types?.includes(action) ?? true);
}

/** The value of a workflow's expression for an event, by GitHub's own evaluator. */
export function evaluate(expression, { name, payload }, runId = 1) {
  const github = {
    event: payload,
    event_name: name,
    repository: payload.repository?.full_name,
    actor: payload.sender?.login,
    run_id: String(runId),
  };
  const parsed = new Parser(new Lexer(expression).lex().tokens, ["github"], []).parse();
  return new Evaluator(parsed, JSON.parse(JSON.stringify({ github }), data.reviver)).evaluate().coerceString();
}

/** Whether an event gets past a workflow's `on:` and its job's `if:`, and so takes a runner. */
export function startsJob(file, event) {
  return listens(file, event) && evaluate(`!!(${Object.values<{ if: string }>(file.jobs)[0].if})`, event) === "true";
}

const workflowByPolicy = new Map();

/** The shipped workflow as `init` would write it for the repository's settings. Every workflow counts as listed. */
export async function workflowFor(repo) {
  const read = (path) => repo.read(repo.model.defaultBranch, path) ?? null;
  const policy = JSON.stringify([SETTINGS_PATH, ...TEAM_PATHS].map(read));
  if (!workflowByPolicy.has(policy)) workflowByPolicy.set(policy, await chooseWorkflow(read));
  return workflowByPolicy.get(policy);
}

async function chooseWorkflow(read) {
  const { loaded, skipped } = await loadOwnPolicy(async (path) => read(path));
  const needsAll = loaded.kind !== "valid" || skipped.length > 0 || needsEveryPass(loaded.policy.settings);
  return needsAll ? workflowForEveryPass : workflow;
}

/** Teamgate's workflow and its relay. `runs` has Teamgate's steps, and `jobs` counts the runners that both took. */
export function startWorkflows(github, repo, copied?) {
  const runner = {
    runs: [],
    jobs: 0,
    async handle(events) {
      for (const event of events) {
        if ((event.payload.repository?.full_name ?? repo.fullName) !== repo.fullName) continue;
        if (listens(workflow, event) && startsJob(copied ?? (await workflowFor(repo)), event)) {
          runner.jobs += 1;
          runner.runs.push(await runStep(github, repo, event));
        }
        if (!listens(relay, event)) continue;
        // A relay whose job is skipped takes no runner, but its end is an event all the same.
        const relays = startsJob(relay, event);
        const { sha, ref, repo: from } = event.payload.pull_request.head;
        if (relays) runner.jobs += 1;
        repo.runWorkflow({
          name: relay.name,
          sha,
          branch: ref,
          event: event.name,
          fromFork: from?.full_name !== repo.fullName && (from?.owner.login ?? true),
          conclusion: relays ? "success" : "skipped",
        });
      }
    },
    async stop() {},
  };
  return runner;
}
