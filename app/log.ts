import { type Logger, pino } from "pino";
import { GitHubError } from "../core/adapters/github/client.js";
import { dig } from "../core/base/documents/conform.js";
import { Failure } from "../core/base/failure.js";
import type { Task } from "./dispatcher.js";

export type Log = Pick<Logger, "debug" | "info" | "warn" | "error">;

export function newLog(level: string): Log {
  return pino({ name: "teamgate", level }, process.stdout);
}

/** Probot attaches payloads, headers and request bodies to its log lines. This logger keeps only the message. */
export function logForProbot(level: string): Logger {
  return pino({
    name: "probot",
    level,
    redact: { paths: ["req", "res", "id"], remove: true },
    hooks: {
      logMethod(args, write) {
        const sentence = args.find((arg) => typeof arg === "string");
        // Skip request lines: their URL is text chosen by the caller.
        if (sentence && !/^[A-Z]+ \//.test(sentence)) write.call(this, sentence);
      },
    },
  });
}

/** Logs only numbers and hashes, as the name of a branch or check may contain forbidden text. */
export function subjectOf({ installation, repository, job }: Task): object {
  const { kind, background } = job;
  return { installation, repository, job: kind, background, number: dig(job, "number"), sha: dig(job, "sha") };
}

/** The error's kind and location. Its message is left out, as it may quote private text. */
export function causeOf(error: unknown): string {
  if (error instanceof GitHubError) return error.message.split(": ", 2).join(": ");
  if (!(error instanceof Error)) return "unknown";
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length).match(/^\s+at .+/gm);
  const name = error instanceof Failure ? error.id : (dig(error, "code") ?? error.name);
  return [name, ...(frames ?? []).slice(0, 3).map((frame) => frame.trim())].join(" ");
}
