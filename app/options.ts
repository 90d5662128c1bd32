import { levels } from "pino";
import { Failure } from "../core/base/failure.js";

export interface Options {
  writesPerMinute: number;
  writesPerHour: number;
  resyncSeconds: number;
  shutdownSeconds: number;
  redisUrl: string | null;
}

const DAY = 86_400;

export function readOptions(env: NodeJS.ProcessEnv): Options {
  // Probot would fall back on "development", a secret that everyone knows.
  if (!env.WEBHOOK_SECRET?.trim() || env.WEBHOOK_SECRET === "development")
    throw configError("WEBHOOK_SECRET is not set", "set it to the webhook secret in the App's settings on GitHub");
  const redisUrl = env.REDIS_URL?.trim() || null;
  if (redisUrl && !(/^rediss?:\/\//i.test(redisUrl) && URL.canParse(redisUrl)))
    throw configError(
      "REDIS_URL is not a redis:// or rediss:// address",
      "correct it, or unset it to run a single process without Redis",
    );
  const writesPerMinute = wholeNumber(env, "TEAMGATE_WRITES_PER_MINUTE", 80, [1, 1e9]);
  return {
    writesPerMinute,
    writesPerHour: wholeNumber(env, "TEAMGATE_WRITES_PER_HOUR", Math.ceil((writesPerMinute * 500) / 80), [1, 1e9]),
    resyncSeconds: wholeNumber(env, "TEAMGATE_RESYNC_SECONDS", 600, [1, 6 * DAY]),
    shutdownSeconds: wholeNumber(env, "TEAMGATE_SHUTDOWN_SECONDS", 20, [1, DAY]),
    redisUrl,
  };
}

export function logLevelOf(env: NodeJS.ProcessEnv): string {
  const level = env.LOG_LEVEL?.trim().toLowerCase() || "info";
  const known = [...Object.keys(levels.values), "silent"];
  if (!known.includes(level)) throw configError(`LOG_LEVEL must be one of ${known.join(", ")}`);
  return level;
}

export function wholeNumber(
  env: NodeJS.ProcessEnv,
  name: string,
  otherwise: number,
  [least, most]: [number, number],
): number {
  const typed = env[name]?.trim();
  if (!typed) return otherwise;
  if (!/^\d+$/.test(typed) || Number(typed) < least || Number(typed) > most)
    throw configError(
      `${name} must be a whole number from ${least} to ${most}`,
      `correct it, or unset it to use ${otherwise}`,
    );
  return Number(typed);
}

export function configError(message: string, repair: string | null = null): Failure {
  return new Failure("invocation", message, repair);
}
