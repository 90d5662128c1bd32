import type { Settings } from "../../../policy/settings.js";
import { nodeCommands } from "./node-commands.js";
import type { Section } from "./recommended.js";

export const COMMAND_KEYS = ["install", "typecheck", "test", "suite"] as const;

export type Commands = { [Key in (typeof COMMAND_KEYS)[number]]?: string | undefined };

/** The files at the top of a checkout. */
export interface ProjectFiles {
  /** Its package.json. */
  manifest: Record<string, unknown> | null;
  has(path: string): boolean;
  read(path: string): string | null;
}

const PYTHON_FILES = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"];

/** The `gates` settings that fit a project, if any do. One with several languages runs the commands of each. */
export function gatesFor(files: ProjectFiles): Section<"gates"> | null {
  const found: Commands[] = [nodeCommands(files), pythonCommands(files)];
  if (files.has("go.mod")) found.push({ suite: "go test ./..." });
  if (files.has("Cargo.toml")) found.push({ suite: "cargo test --workspace" });
  const gates = commandsFrom((key) => found.flatMap((commands) => commands[key] ?? []).join(" && "));
  return gates?.suite ? { ...gates, unaccounted: "suite", map: { "**/*.md": [] } } : (gates ?? null);
}

export function commandsIn({ gates }: Settings): Commands | undefined {
  return commandsFrom((key) => gates[key]);
}

/** Leaves out the keys that have no command. Undefined if none has one. */
function commandsFrom(commandOf: (key: keyof Commands) => string | null | undefined): Commands | undefined {
  const keys = COMMAND_KEYS.filter(commandOf);
  return keys.length > 0 ? Object.fromEntries(keys.map((key) => [key, commandOf(key)])) : undefined;
}

function pythonCommands({ has, read }: ProjectFiles): Commands {
  if (!PYTHON_FILES.some(has)) return {};
  const usesPytest = has("pytest.ini") || PYTHON_FILES.some((path) => read(path)?.includes("pytest"));
  const run = has("manage.py") && !usesPytest ? "manage.py test" : "-m pytest";
  if (has("uv.lock")) return { suite: `uv run python ${run}` };
  if (has("poetry.lock")) return { install: "poetry install", suite: `poetry run python ${run}` };
  return { suite: `python3 ${run}` };
}
