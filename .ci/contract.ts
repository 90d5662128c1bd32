import { Command } from "commander";
import { type CommandSpec, exitsOf } from "../local-gates/cli/command.js";
import { buildProgram } from "../local-gates/cli/program.js";

/** A command as the real parser has it. */
export function parserOf(spec: CommandSpec): Command {
  const program = buildProgram([spec], async () => {});
  return spec.name.split(" ").reduce((parent) => parent.commands[0] ?? new Command(), program);
}

export function argumentsOf(command: Command): string[] {
  return command.registeredArguments.map((argument) => {
    const name = `${argument.name()}${argument.variadic ? "..." : ""}`;
    return argument.required ? `<${name}>` : `[${name}]`;
  });
}

/** What scripts may rely on. Wording is left out, so that any change to this file is a change of contract. */
export function contractOf(commands: readonly CommandSpec[]): string {
  const entries = commands
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((spec) => {
      const parser = parserOf(spec);
      const options = parser.options.map(({ flags, mandatory, argChoices }) =>
        [flags, argChoices?.join("|"), mandatory && "(required)"].filter(Boolean).join(" "),
      );
      const exits = Object.entries(exitsOf(spec)).map(([name, [code]]) => [`${spec.id}.${name}`, code]);
      return [
        spec.name,
        { arguments: argumentsOf(parser), options, report: spec.report, exits: Object.fromEntries(exits.sort()) },
      ];
    });
  return `${JSON.stringify({ format: 1, commands: Object.fromEntries(entries) }, null, 2)}\n`;
}
