import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { type CommandSpec, GROUPS } from "./command.js";

export function buildProgram(
  specs: readonly CommandSpec[],
  run: (spec: CommandSpec, command: Command) => Promise<void>,
): Command {
  const program = new Command("teamgate")
    .description(manifest.description)
    .version(manifest.version)
    .enablePositionalOptions()
    .helpCommand(false)
    .exitOverride()
    // Argument errors are printed with every other error, in one form.
    .configureOutput({ outputError: () => {} });

  for (const spec of specs.toSorted((a, b) => GROUPS.indexOf(a.group) - GROUPS.indexOf(b.group))) {
    const [first = "", second] = spec.name.split(" ");
    const top =
      program.commands.find((known) => known.name() === first) ?? program.command(first).helpGroup(`${spec.group}:`);
    const command = (second ? top.helpCommand(false).command(second) : top).description(spec.summary);
    if (second)
      top.summary(
        top.commands.length === 1 ? `${second}: ${spec.summary}` : top.commands.map((sub) => sub.name()).join(", "),
      );
    spec.declare?.(command);
    command.option("--json", "print one JSON document").action(() => run(spec, command));
  }
  return program;
}
