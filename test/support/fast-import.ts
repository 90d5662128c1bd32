import { execFileSync } from "node:child_process";

/** Commits these messages to `main`, oldest first, byte for byte and in one process. */
export function importMessages(dir, messages) {
  const stream = messages.map(
    (message, index) =>
      `commit refs/heads/main\ncommitter Agents <agents@example.com> ${1_700_000_000 + index} +0000\n` +
      `data ${Buffer.byteLength(message)}\n${message}\n`,
  );
  execFileSync("git", ["fast-import", "--quiet"], { cwd: dir, input: stream.join("") });
}
