import { readFile } from "node:fs/promises";
import { parse } from "yaml";
import { markdownTable } from "./markdown-table.js";

type Entries = Record<string, { description: string; default?: string }>;

export async function actionReference(): Promise<string> {
  const manifest = await readFile(new URL("../action.yml", import.meta.url), "utf8");
  const { inputs, outputs }: { inputs: Entries; outputs: Entries } = parse(manifest);
  const code = (text: string = ""): string => text && `\`${text}\``;
  return [
    markdownTable(
      ["Input", "Default", "Meaning"],
      Object.entries(inputs).map(([name, input]) => [code(name), code(input.default), input.description]),
    ),
    markdownTable(
      ["Output", "Meaning"],
      Object.entries(outputs).map(([name, { description }]) => [code(name), description]),
    ),
  ].join("\n\n");
}
