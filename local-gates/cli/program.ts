import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { type CommandSpec, exitsOf } from "./command.js";

const MOST_USED = `Most people need only these:
  teamgate init      set a repository up
  teamgate doctor    check that it is set up correctly
  teamgate status    see what is blocked, and why
  teamgate todo      see what to do next on this branch
  teamgate sign      sign this branch's unsigned commits
`;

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

  const leaves = new Map<Command, string>();
  for (const spec of specs) {
    const [first = "", second] = spec.name.split(" ");
    const heading = `${spec.group}:`;
    const top = program.commands.find((known) => known.name() === first) ?? program.command(first).helpGroup(heading);
    const command = (second ? top.helpCommand(false).command(second) : top).description(spec.summary);
    spec.declare?.(command);
    command
      .helpGroup(heading)
      .option("--json", "print one JSON document")
      .addHelpText("after", () => exitCodes(spec))
      .action(() => run(spec, command));
    leaves.set(command, spec.name);
  }
  // Set last, so that only the top level lists two-word commands in full.
  return program
    .configureHelp({
      visibleCommands: () => [...leaves.keys()],
      subcommandTerm: (command) => leaves.get(command) ?? command.name(),
    })
    .addHelpText("before", MOST_USED)
    .addHelpText("after", "\nEvery command takes --help and --json.");
}

function exitCodes(spec: CommandSpec): string {
  const exits = Object.values(exitsOf(spec)).toSorted(([a], [b]) => a - b);
  return ["", "Exit codes:", ...exits.map(([code, meaning]) => `  ${String(code).padEnd(4)}${meaning}`)].join("\n");
}
