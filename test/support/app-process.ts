import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { deliver } from "./github/outbox.js";

const MAIN = fileURLToPath(new URL("../../dist/app/main.js", import.meta.url));

export async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Polls until `check` gives something. */
export async function until(check, ms = 50_000, everyMs = 25) {
  for (const end = Date.now() + ms; Date.now() < end; await sleep(everyMs)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`waited ${ms} ms for ${check}`);
}

/** Runs a built script with these variables and no others, on a free loopback port. */
export function launch(env, { args = [MAIN], cwd = tmpdir() } = {}) {
  const child = spawn(process.execPath, args, { cwd, env: { HOST: "127.0.0.1", PORT: "0", ...env } });
  const run = { child, stdout: "", stderr: "", exited: once(child, "close").then(([code]) => code) };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (run[name] += text));
  const listening = () =>
    until(() => {
      if (child.exitCode !== null) throw new Error(`the App exited: ${run.stdout}${run.stderr}`);
      return /Listening on (http:\/\/[\w.]+:\d+)/.exec(run.stdout + run.stderr)?.[1];
    });
  const kill = (signal = "SIGKILL") => {
    child.kill(signal);
    return run.exited;
  };
  return Object.assign(run, { listening, kill });
}

/** The built App as a process of its own, pointed at the fake. */
export async function spawnApp(github, env = {}, options = {}) {
  const run = launch({ ...github.appEnv, TEAMGATE_WRITES_PER_MINUTE: "1000000", ...env }, options);
  const url = await run.listening();
  const webhooks = `${url}/api/github/webhooks`;
  /** The sum of the series that start with this text. */
  const metric = async (start) => {
    const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n").filter((line) => line.startsWith(start));
    return lines.reduce((sum, line) => sum + Number(line.split(" ").at(-1)), 0);
  };
  return Object.assign(run, {
    url,
    metric,
    deliver: (events) => github.deliver(webhooks, events),
    resyncs: () => metric('teamgate_jobs_total{kind="resync",outcome="done"}'),
    idle: (ms) => until(async () => (await metric("teamgate_queue_depth")) === 0, ms, 100),
    /** Starts one resync of an installation now, as GitHub does when it gains a repository. */
    askForResync: (id) =>
      deliver(webhooks, github.webhookSecret, {
        id: `${Date.now()}`,
        name: "installation_repositories",
        payload: { action: "added", installation: { id } },
      }),
  });
}
