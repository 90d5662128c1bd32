import { CommanderError } from "commander";
import { Failure, messageOf } from "../../core/base/failure.js";
import { printable } from "../../core/base/strings.js";
import type { ErrorReport } from "../../schema/generated/reports/error.js";
import { type CommandSpec, exitsOf, type Outcome } from "./command.js";
import { buildProgram } from "./program.js";
import { withProgress } from "./progress.js";

/** Runs one command line, prints its outcome, and gives the exit code. */
export async function runCli(specs: readonly CommandSpec[], args: readonly string[]): Promise<number> {
  let code = 0;
  const typed = `${args.join(" ")} `;
  const called = specs.find(({ name }) => typed.startsWith(`${name} `));
  // Declaring every command takes milliseconds, and only the help and an unknown command need them all.
  const program = buildProgram(called ? [called] : specs, async (spec, command) => {
    const run = (): Promise<Outcome> => spec.run(command);
    const outcome = await (spec.isSilent ? withProgress(spec.name, process.stderr, run) : run());
    if (command.opts().json) printJson(outcome.json);
    else if (outcome.text) process.stdout.write(`${printable(outcome.text)}\n`);
    code = outcome.code ?? exitsOf(spec)[outcome.exit]?.[0] ?? 2;
  });
  try {
    await program.parseAsync(args, { from: "user" });
    return code;
  } catch (error) {
    return error instanceof CommanderError && error.exitCode === 0 ? 0 : reportFailure(error, called, specs, args);
  }
}

function reportFailure(
  error: unknown,
  called: CommandSpec | undefined,
  specs: readonly CommandSpec[],
  args: readonly string[],
): number {
  const { id: named, message, repair } = failureOf(error, called);
  // An alias can report another command's failure by giving the full id, such as `pr.body`.
  const [id = named, owner] = named.split(".").reverse();
  const spec = specs.find((other) => other.id === owner) ?? called;
  const exit = spec && exitsOf(spec)[id];
  const report: ErrorReport = {
    schema: { name: "team.error", version: 1 },
    error: { id: `${spec?.id ?? "teamgate"}.${exit || !spec ? id : "threw"}`, message, repair },
  };
  const own = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
  if (own.includes("--json")) printJson(report);
  else process.stderr.write(printable(`teamgate: ${message}\n${repair ? `repair: ${repair}\n` : ""}`));
  return exit?.[0] ?? 2;
}

function failureOf(error: unknown, spec: CommandSpec | undefined): Failure {
  if (error instanceof Failure) return error;
  if (!(error instanceof CommanderError)) return new Failure("threw", messageOf(error));
  const message = error.code === "commander.help" ? "no command was given" : error.message.replace(/^error: /, "");
  return new Failure("invocation", message, `see teamgate ${spec ? `${spec.name} ` : ""}--help`);
}

function printJson(document: unknown): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}
