import { addAbortSignal } from "node:stream";
import { json as readJson } from "node:stream/consumers";
import { messageOf } from "../../core/base/failure.js";
import { printable } from "../../core/base/strings.js";
import { stopRequestOf } from "../../core/local/agents/rules/stop-request.js";
import type { HookStopReport } from "../../schema/generated/reports/hook-stop.js";
import type { Outcome } from "../cli/command.js";
import { todo } from "./todo.js";

const INPUT_LIMIT_MS = 5000;
const ADVICE = "Do this before you stop, and run every command in the foreground. If you cannot, say why.";

/** Any error allows the stop, because a hook that fails must not keep an agent running. */
export async function hookStop(): Promise<Outcome> {
  const json = await decide().catch((error: unknown) => {
    process.stderr.write(
      printable(`teamgate: the agent may stop, because its tasks could not be checked: ${messageOf(error)}\n`),
    );
    return {};
  });
  return { exit: "answered", text: JSON.stringify(json), json };
}

async function decide(): Promise<HookStopReport> {
  const request = stopRequestOf(await readJson(addAbortSignal(AbortSignal.timeout(INPUT_LIMIT_MS), process.stdin)));
  if (!request) return {};
  if (request.cwd) process.chdir(request.cwd);
  const { exit, text } = await todo({});
  return exit === "pending" ? request.block(printable(`${text}\n\n${ADVICE}`)) : {};
}
