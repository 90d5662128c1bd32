import { spawn } from "node:child_process";
import { once } from "node:events";
import { freePort, until } from "./app-process.js";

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
