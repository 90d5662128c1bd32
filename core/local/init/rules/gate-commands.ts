import { nodeCommands } from "./node-commands.js";
import type { Recommendation } from "./recommended.js";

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

const COMMENTS = {
  install: "Prepares the temporary worktree of a sweep or an hourly pass.",
  typecheck: "Runs before the tests.",
  test: "Runs the tests that a change selects.",
  suite: "Runs every test.",
};

const SUITE_FOR_THE_REST: readonly Recommendation[] = [
  {
    section: "gates",
    key: "unaccounted",
    value: "suite",
    comment: "A changed file that no JavaScript or TypeScript test imports runs the suite.",
  },
  { section: "gates", key: "map", value: { "**/*.md": [] }, comment: "These files need no tests." },
];

/** The `gates` settings that fit a project. One with several languages runs the commands of each. */
export function gateRows(files: ProjectFiles): Recommendation[] {
  const found: Commands[] = [
    nodeCommands(files),
    pythonCommands(files),
    files.has("go.mod") ? { suite: "go test ./..." } : {},
    files.has("Cargo.toml") ? { suite: "cargo test --workspace" } : {},
  ];
  const rows = COMMAND_KEYS.flatMap((key): Recommendation[] => {
    const value = found.flatMap((commands) => commands[key] ?? []).join(" && ");
    return value ? [{ section: "gates", key, value, comment: COMMENTS[key] }] : [];
  });
  return rows.some(({ key }) => key === "suite") ? [...rows, ...SUITE_FOR_THE_REST] : rows;
}

function pythonCommands({ has, read }: ProjectFiles): Commands {
  if (!PYTHON_FILES.some(has)) return {};
  const usesPytest = has("pytest.ini") || PYTHON_FILES.some((path) => read(path)?.includes("pytest"));
  const run = has("manage.py") && !usesPytest ? "manage.py test" : "-m pytest";
  if (has("uv.lock")) return { suite: `uv run python ${run}` };
  if (has("poetry.lock")) return { install: "poetry install", suite: `poetry run python ${run}` };
  return { suite: `python3 ${run}` };
}
