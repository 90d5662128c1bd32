import { runCli } from "./cli/run-cli.js";
import { COMMANDS } from "./commands/index.js";

// A reader that stops early, such as `head`, is no fault of ours.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

export async function main(): Promise<void> {
  process.exitCode = await runCli(COMMANDS, process.argv.slice(2));
  // When nothing is left to do, skip Node's freeing of its memory, which takes milliseconds.
  process.once("beforeExit", () => process.exit());
}
