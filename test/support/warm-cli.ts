import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";

// Starting Node and loading the bundle cost more than most commands do, so a process that has run one runs the next.
// It calls the built `main`, as the entry point does, and its chunks stay loaded.
const SERVE = `
process.on("disconnect", () => process.exit());
process.on("message", async ({ cli, args, cwd, env, mark }) => {
  for (const name in process.env) delete process.env[name];
  Object.assign(process.env, env);
  process.chdir(cwd);
  process.exitCode = undefined;
  process.removeAllListeners("beforeExit");
  process.argv = [process.execPath, cli, ...args];
  await require(require("node:path").join(cli, "../main.js")).main();
  // One that was signalled goes on ignoring signals, so it ends as it always would.
  if (process.listenerCount("SIGTERM") > 0) return process.channel.unref();
  for (const stream of [process.stdout, process.stderr]) stream.write(mark + process.exitCode + ";");
});`;

const MOST_IDLE = 2;
const idle = [];

/** Runs the CLI with no input, in a process that is busy with nothing else. */
export function runWarm(cli, args, cwd, env) {
  const child = idle.pop() ?? start();
  const mark = randomUUID();
  const seen = { stdout: "", stderr: "" };
  return new Promise((resolve) => {
    const closed = (code) => resolve({ exitCode: code ?? undefined, ...seen });
    const heard = (stream) => (text) => {
      seen[stream] += text;
      const [[stdout, code], [stderr, end]] = [seen.stdout.split(mark), seen.stderr.split(mark)];
      if (!code?.endsWith(";") || !end?.endsWith(";")) return;
      child.off("close", closed);
      for (const name in seen) child[name].removeAllListeners("data");
      if (idle.length < MOST_IDLE) idle.push(child);
      else child.kill();
      resolve({ exitCode: Number.parseInt(code, 10), stdout, stderr });
    };
    for (const stream in seen) child[stream].on("data", heard(stream));
    child.once("close", closed).send({ cli, args, cwd, env, mark });
  });
}

function start() {
  const child = spawn(process.execPath, ["-e", SERVE], { env: {}, stdio: ["ignore", "pipe", "pipe", "ipc"] });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8");
  return child;
}
