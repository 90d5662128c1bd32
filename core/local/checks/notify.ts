import { messageOf } from "../../base/failure.js";
import { runShell } from "../system/shell.js";
import type { LocalContext } from "./local-context.js";

const LIMIT_MS = 30_000;

/** Runs `gates.notify`, if it is set. If that command fails, it prints a warning and changes no result. */
export async function notify({ settings, home, say }: LocalContext, message: string): Promise<boolean> {
  const command = settings.gates.notify;
  if (!command) return false;
  const fault = await runShell(`printf '%s\\n' "$TEAMGATE_MESSAGE" | {\n${command}\n}`, {
    cwd: home,
    fill: { name: "message", values: [message] },
    env: { TEAMGATE_MESSAGE: message },
    signal: AbortSignal.timeout(LIMIT_MS),
  }).then(({ code }) => (code === 0 ? null : `exit code ${code}`), messageOf);
  if (fault) say(`warning: no notice was sent, because gates.notify failed: ${fault}`);
  return fault === null;
}
