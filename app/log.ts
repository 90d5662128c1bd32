import { type Logger, pino } from "pino";
import { GitHubError } from "../core/adapters/github/client.js";
import { dig } from "../core/base/documents/conform.js";
import { Failure } from "../core/base/failure.js";
import type { Task } from "./queue/queue.js";

export type Log = Pick<Logger, "debug" | "info" | "warn" | "error">;

export function newLog(level: string): Log {
  return pino({ name: "teamgate", level }, process.stdout);
}

/** Probot attaches payloads, headers and request bodies to what it logs. Only its own sentences get through this one. */
export function logForProbot(level: string): Logger {
  return pino({
    name: "probot",
    level,
    redact: { paths: ["req", "res", "id"], remove: true },
    hooks: {
      logMethod(args, write) {
        const sentence = args.find((arg) => typeof arg === "string");
        // A request's line holds an address, which is the caller's text.
        if (sentence && !/^[A-Z]+ \//.test(sentence)) write.call(this, sentence);
      },
    },
  });
}

/** A branch's or a check's name is its author's text, and may be forbidden. Numbers and hashes cannot be. */
export function subjectOf({ installation, repository, job }: Task): object {
  const { kind, background } = job;
  return { installation, repository, job: kind, background, number: dig(job, "number"), sha: dig(job, "sha") };
}

/** What went wrong and where, without the text that it went wrong on, which a message may quote. */
export function causeOf(error: unknown): string {
  if (error instanceof GitHubError) return error.message.split(": ", 2).join(": ");
  if (!(error instanceof Error)) return "unknown";
  const frames = error.stack?.slice(error.stack.indexOf(error.message) + error.message.length).match(/^\s+at .+/gm);
  const name = error instanceof Failure ? error.id : (dig(error, "code") ?? error.name);
  return [name, ...(frames ?? []).slice(0, 3).map((frame) => frame.trim())].join(" ");
}
