import { Failure } from "../core/report/failure.js";

export interface Options {
  writesPerMinute: number;
}

export function readOptions(env: NodeJS.ProcessEnv): Options {
  // Probot would fall back on a secret that everyone knows.
  if (!env.WEBHOOK_SECRET || env.WEBHOOK_SECRET === "development") {
    throw new Failure(
      "invocation",
      "WEBHOOK_SECRET is not set",
      "set it to the secret in the App's settings on GitHub",
    );
  }
  return { writesPerMinute: wholeNumber(env, "TEAMGATE_WRITES_PER_MINUTE", 80) };
}

function wholeNumber(env: NodeJS.ProcessEnv, name: string, otherwise: number): number {
  const typed = env[name]?.trim();
  if (typed && !/^[1-9]\d*$/.test(typed)) throw new Failure("invocation", `${name} must be a whole number above 0`);
  return typed ? Number(typed) : otherwise;
}
