import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { until } from "./app-process.js";

async function freePort() {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** A real Redis on loopback that saves nothing. */
export async function startRedis(wanted) {
  const port = wanted ?? (await freePort());
  const child = spawn("redis-server", ["--bind", "127.0.0.1", "--port", `${port}`, "--save", ""]);
  await once(child, "spawn");
  const exited = once(child, "close");
  let log = "";
  child.stdout.on("data", (text) => (log += text));
  await until(() => log.includes("Ready to accept connections"), 10_000);
  const stop = async () => {
    child.kill();
    await exited;
  };
  return { port, url: `redis://127.0.0.1:${port}`, stop };
}
