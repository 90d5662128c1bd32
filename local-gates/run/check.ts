import { Failure } from "../../core/base/failure.js";
import type { Outcome } from "../cli/command.js";
import { type CheckOptions, commitsCheck } from "./commits-check.js";
import { prCheck } from "./pr-check.js";

const NOTICE = "`teamgate check` is the older name of `teamgate commits check` and `teamgate pr check`";

/** With a ref this is `commits check`, and with only --pr it is `pr check`, exit ids included. */
export async function check(ref: string | undefined, options: CheckOptions): Promise<Outcome> {
  if (ref !== undefined) return commitsCheck(ref, options, NOTICE);
  if (options.pr === undefined || options.since !== undefined) {
    const message = options.pr === undefined ? "name a commit or a range, or a body with --pr" : "--since needs a ref";
    throw new Failure("invocation", message, "see teamgate check --help");
  }
  return prCheck(options.pr, options.file, NOTICE).catch((error: unknown) => {
    throw error instanceof Failure ? new Failure(`pr.${error.id}`, error.message, error.repair) : error;
  });
}
