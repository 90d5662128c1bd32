import { createInterface } from "node:readline";
import { Failure } from "../core/base/failure.js";
import { printable } from "../core/base/strings.js";

export interface Questions {
  /** No is the default. */
  confirm(question: string): Promise<boolean>;
  close(): void;
}

/** One reader serves every question, so answers that were typed ahead are kept. */
export function terminalQuestions(): Questions {
  const reader = createInterface({ input: process.stdin });
  const lines = reader[Symbol.asyncIterator]();
  return {
    confirm: async (question) => {
      process.stderr.write(`${printable(question)} [y/N] `);
      const line = await lines.next();
      if (line.done)
        throw new Failure("stopped", "a question was not answered, so nothing was written", "run teamgate init again");
      return /^y(es)?$/i.test(line.value.trim());
    },
    close: () => reader.close(),
  };
}
