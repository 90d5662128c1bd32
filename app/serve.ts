import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { run, type Server } from "probot";
import { collectDefaultMetrics } from "prom-client";
import { checkCredentials } from "./environment.js";
import { boundedBody } from "./http.js";
import { PlainOctokit } from "./installations.js";
import { logForProbot, newLog } from "./log.js";
import { logLevelOf, readOptions } from "./options.js";
import { routesOf } from "./routes.js";
import { Service } from "./service.js";
import { webhookPathOf } from "./setup/manifest.js";
import { homeRoute } from "./views/home.js";

/** Runs the App until it is told to stop. */
export async function serve(env: NodeJS.ProcessEnv): Promise<void> {
  // On a large machine V8 lets the heap grow to four times what is live, and every API call leaves much garbage.
  setFlagsFromString("--heap-growing-percent=40");
  const options = readOptions(env);
  const appId = checkCredentials(env);
  const level = logLevelOf(env);
  const log = newLog(level);
  const { redisUrl } = options;
  const store = redisUrl ? await (await import("./redis-store.js")).redisStore(redisUrl, appId, log) : undefined;

  const started: Service[] = [];
  const server = await run(
    async (probot, { addHandler }) => {
      const service = new Service(probot, options, log, store);
      started.push(service);
      addHandler(boundedBody);
      addHandler(homeRoute(probot, webhookPathOf(env)));
      // A tunnel delivers to the root, and an App may have been registered with it as the webhook's address.
      for (const path of [webhookPathOf(env), "/"]) addHandler(await probot.getNodeMiddleware({ path }));
      for (const handler of routesOf(service)) addHandler(handler);
    },
    {
      Octokit: PlainOctokit,
      env: {
        ...env,
        // Given this, Probot downloads a Redis client for a throttle that is switched off.
        REDIS_URL: undefined,
        // Probot's route would run before `boundedBody`. No request matches this path, and a proxy treats it as `/`.
        WEBHOOK_PATH: "/?",
      },
      log: logForProbot(["error", "fatal", "silent"].includes(level) ? level : "warn"),
    },
  );
  for (const service of started) {
    stopOnSignal(server, service);
    collectDefaultMetrics({ register: service.metrics.registry });
    service.scheduler.start(options.resyncSeconds * 1000);
  }
  log.info(
    { port: server.port, queue: redisUrl ? "redis" : "memory" },
    `Listening on http://${server.host}:${server.port}`,
  );
}

function stopOnSignal(server: Server, service: Service): void {
  const { options, log } = service;
  let isStopping = false;
  const shutDown = async (signal: string): Promise<void> => {
    // A terminal signals the whole group, and a parent may pass the same signal on.
    if (isStopping) return;
    isStopping = true;
    log.info({ signal }, "stopping");
    // Stop twice: a webhook that was still being read during the first stop may have added tasks.
    const outcome = Promise.allSettled([server.stop(), service.stop()]).then(() => service.stop());
    const finished = await Promise.race([outcome.then(() => true), sleep(options.shutdownSeconds * 1000, false)]);
    log.info({ finished }, "stopped");
    process.exit(0);
  };
  // Probot's own handler would exit with jobs half done.
  process.removeAllListeners("SIGINT");
  // `disconnect` fires when the parent `teamgate serve` is killed and cannot forward a signal.
  for (const signal of ["SIGTERM", "SIGINT", "disconnect"]) process.on(signal, () => void shutDown(signal));
}
