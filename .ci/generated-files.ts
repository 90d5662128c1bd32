import { join } from "node:path";
import { execa } from "execa";
import { readText } from "../core/adapters/read-text.js";
import { COMMENT_COMMANDS } from "../core/commands/table.js";
import { listAssumptions } from "../core/local/selftest/assumptions.js";
import { COMMANDS } from "../local-gates/commands/index.js";
import settings from "../schema/settings.schema.json" with { type: "json" };
import team from "../schema/team.schema.json" with { type: "json" };
import { actionReference } from "./action-reference.js";
import { cliReference } from "./cli-reference.js";
import { contractOf } from "./contract.js";
import { markdownTable } from "./markdown-table.js";
import { keyTable } from "./settings-reference.js";

export interface Generated {
  file: string;
  /** What stands between `<!-- generated: region -->` and `<!-- /generated -->`. Without one, the whole file. */
  region?: string;
  text(): string | Promise<string>;
}

const SECTIONS = ["policies", "gates", "guards", "round"];

export const CONTRACT: Generated = { file: ".ci/contract/cli.json", text: () => contractOf(COMMANDS) };

export const REFERENCES: readonly Generated[] = [
  { file: "docs/install.md", region: "action", text: actionReference },
  { file: "docs/cli.md", region: "commands", text: () => cliReference(COMMANDS) },
  {
    file: "docs/commands.md",
    region: "commands",
    text: () =>
      markdownTable(
        ["Command", "What it does", "Who"],
        COMMENT_COMMANDS.map(({ usage, does, who }) => [`\`/teamgate ${usage}\``, does, who]),
      ),
  },
  {
    file: "docs/selftest.md",
    region: "assumptions",
    text: () =>
      markdownTable(
        ["Name", "Assumption", "To confirm it"],
        listAssumptions().map(({ id, says, byHand }) => [`\`${id}\``, says, byHand ?? "`selftest`"]),
      ),
  },
  { file: "docs/settings.md", region: "team", text: () => keyTable(team) },
  { file: "docs/settings.md", region: "settings", text: () => keyTable(settings, (key) => !SECTIONS.includes(key)) },
  ...SECTIONS.map((region) => ({
    file: "docs/settings.md",
    region,
    text: () => keyTable(settings, (key) => key === region),
  })),
];

export async function staleFiles(root: string, entries: readonly Generated[]): Promise<string[]> {
  return [...(await regenerated(root, entries)).keys()].map((file) => `${file} is stale: npm run generate`);
}

/** The new text of each file that would change. */
export async function regenerated(root: string, entries: readonly Generated[]): Promise<Map<string, string>> {
  const changed = new Map<string, string>();
  for (const file of new Set(entries.map((entry) => entry.file))) {
    const before = (await readText(join(root, file)))?.replaceAll("\r\n", "\n") ?? "";
    let draft = before;
    for (const { region, text } of entries.filter((entry) => entry.file === file)) {
      draft = region ? withRegion(file, draft, region, await text()) : await text();
    }
    const after = file.endsWith(".json") ? await formatted(file, draft) : draft;
    if (after !== before) changed.set(file, after);
  }
  return changed;
}

/** As the linter wants it, or the two checks could never both pass. */
async function formatted(file: string, input: string): Promise<string> {
  const options = { input, preferLocal: true, stripFinalNewline: false };
  return (await execa("biome", ["format", `--stdin-file-path=${file}`], options)).stdout;
}

function withRegion(file: string, page: string, region: string, text: string): string {
  const [open, close] = [`<!-- generated: ${region} -->`, "<!-- /generated -->"];
  const start = page.indexOf(open) + open.length;
  const end = page.indexOf(close, start);
  if (!page.includes(open) || end < 0 || page.slice(start, end).includes("<!-- generated:"))
    throw new Error(`${file} needs the lines ${open} and ${close}`);
  return `${page.slice(0, start)}\n\n${text}\n\n${page.slice(end)}`;
}
