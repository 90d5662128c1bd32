import { COMMON_EXITS, type CommandSpec } from "../local-gates/cli/command.js";
import { argumentsOf, parserOf } from "./contract.js";
import { markdownTable } from "./markdown-table.js";

export function cliReference(commands: readonly CommandSpec[]): string {
  const index = commands.map(({ name, summary }) => [`[\`${name}\`](#${name.replaceAll(" ", "-")})`, summary]);
  const shared = Object.entries(COMMON_EXITS).map(([name, [code, meaning]]) => [
    `${code}`,
    `\`<prefix>.${name}\``,
    meaning,
  ]);
  return [
    markdownTable(["Command", "What it does"], index),
    "Every command has these two exits besides its own.",
    markdownTable(["Exit", "Id", "Meaning"], shared),
    ...commands.flatMap(sectionOf),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function sectionOf(spec: CommandSpec): string[] {
  const parser = parserOf(spec);
  const help = parser.createHelp();
  const names = argumentsOf(parser);
  const options = parser.options.filter(({ hidden, long }) => !hidden && long !== "--json");
  const inputs = [
    ...parser.registeredArguments.map((argument, at) => [`\`${names[at]}\``, help.argumentDescription(argument)]),
    ...options.map((option) => [`\`${option.flags}\``, help.optionDescription(option)]),
  ];
  const exits = Object.entries(spec.exits).map(([name, [code, meaning]]) => [
    `${code}`,
    `\`${spec.id}.${name}\``,
    meaning,
  ]);
  const schema = `schema/reports/${spec.report}.schema.json`;
  return [
    `## ${spec.name}`,
    `${spec.summary.replace(/^./, (first) => first.toUpperCase())}. JSON: [\`${spec.report}\`](../${schema}).`,
    `\`\`\`text\nteamgate ${spec.name} ${parser.usage()}\n\`\`\``,
    markdownTable(["Argument", "Meaning"], inputs),
    markdownTable(["Exit", "Id", "Meaning"], exits.sort()),
  ];
}
