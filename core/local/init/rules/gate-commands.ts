import { dig } from "../../../base/documents/conform.js";
import type { Settings } from "../../../policy/settings.js";
import type { Section } from "./recommended.js";

export const COMMAND_KEYS = ["install", "typecheck", "test", "suite"] as const;

type Commands = { [Key in (typeof COMMAND_KEYS)[number]]?: string | undefined };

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

interface PackageManager {
  name: string;
  lockfiles: string[];
  /** Starts an installed program, and never downloads one. */
  exec: string;
  testAll: string;
  /** Installs exactly what the lockfile lists. Most do that with `install --frozen-lockfile`. */
  install?: string;
}

const NPM: PackageManager = {
  name: "npm",
  lockfiles: ["package-lock.json", "npm-shrinkwrap.json"],
  exec: "npx --no-install",
  testAll: "npm test --workspaces --if-present",
  install: "npm ci",
};
const MANAGERS: readonly PackageManager[] = [
  { name: "pnpm", lockfiles: ["pnpm-lock.yaml"], exec: "pnpm exec", testAll: "pnpm -r test" },
  { name: "yarn", lockfiles: ["yarn.lock"], exec: "yarn run", testAll: "yarn workspaces run test" },
  { name: "bun", lockfiles: ["bun.lock", "bun.lockb"], exec: "bun run", testAll: "bun run --filter '*' test" },
  NPM,
];
/** What differs from Yarn 2 on. */
const MODERN_YARN = { install: "yarn install --immutable", testAll: "yarn workspaces foreach --all run test" };

const TYPECHECK_SCRIPTS = ["typecheck", "type-check", "check-types", "check:types", "test:types"];
/** A word of a `node --test` script that says which files to run. */
const TEST_PATH = /\*|^["']?(?:\.\/)?(?:tests?|spec|src)\/?["']?$|\.(?:test|spec)\.\w+["']?$/;

interface NodeProject {
  files: ProjectFiles;
  manager: PackageManager;
  script(name: string): string;
  dependsOn(name: string): boolean;
}

function nodeCommands(files: ProjectFiles): Commands {
  const { manifest } = files;
  if (!manifest) return {};
  const dependencies = ["dependencies", "devDependencies"].flatMap((key) => Object.keys(dig(manifest, key) ?? {}));
  const manager = managerOf(files);
  const project: NodeProject = {
    files,
    manager,
    script: (name) => String(dig(manifest, "scripts", name) ?? "").trim(),
    dependsOn: (name) => dependencies.includes(name),
  };
  const isWorkspace = manifest.workspaces !== undefined || files.has("pnpm-workspace.yaml");
  const [typecheck, runner] = [typecheckOf(project), runnerOf(project)];
  const hasTestScript = !/^$|no test specified|--watch(?!\S*=false)/.test(project.script("test"));
  const suite = hasTestScript ? `${manager.name} run test` : isWorkspace ? manager.testAll : runner;
  if (!typecheck && !suite) return {};
  const locked = manager.install ?? `${manager.name} install --frozen-lockfile`;
  const install = manager.lockfiles.some(files.has) ? locked : `${manager.name} install`;
  return {
    install: dependencies.length > 0 || isWorkspace ? install : undefined,
    typecheck,
    // An unknown runner may not take file names, so it runs whole.
    test: runner ? `${runner} {files}` : suite,
    suite,
  };
}

function managerOf({ manifest, has }: ProjectFiles): PackageManager {
  const declared = String(manifest?.packageManager ?? "");
  const manager =
    MANAGERS.find(({ name }) => declared.startsWith(`${name}@`)) ??
    MANAGERS.find(({ lockfiles }) => lockfiles.some(has)) ??
    NPM;
  const isModernYarn = manager.name === "yarn" && (has(".yarnrc.yml") || /^yarn@(?!1\.)/.test(declared));
  return isModernYarn ? { ...manager, ...MODERN_YARN } : manager;
}

function typecheckOf({ files, manager, script, dependsOn }: NodeProject): string | undefined {
  const named = TYPECHECK_SCRIPTS.find(script);
  if (named) return `${manager.name} run ${named}`;
  const config = files.read("tsconfig.json");
  if (config === null || !dependsOn("typescript")) return undefined;
  // Without --build, tsc does not check the projects that a configuration refers to.
  const mode = config.includes('"references"') ? "--build" : "--noEmit";
  return `${manager.exec} ${dependsOn("vue-tsc") ? "vue-tsc" : "tsc"} ${mode}`;
}

/** A command that runs the test files that follow it. */
function runnerOf({ manager, script, dependsOn }: NodeProject): string | undefined {
  const test = script("test");
  if (/^(?:node|tsx)(?=.* --test(?: |$))[^&|;]*$/.test(test)) {
    const words = test
      .split(/\s+/)
      .filter((word) => (word.startsWith("--") ? word !== "--watch" : !TEST_PATH.test(word)));
    return [...(words[0] === "tsx" ? [manager.exec] : []), ...words].join(" ");
  }
  const runner = /\b(vitest|jest)\b/.exec(test)?.[1] ?? ["vitest", "jest"].find(dependsOn);
  if (!runner) return undefined;
  // Keep the script's configuration and variables. A coverage threshold, though, would fail on a few files.
  const needsScript =
    /=|\s(?:--config|-c|--experimental-vm-modules)\s/.test(test) && !/[&|;]|coverage|watch/.test(test);
  if (needsScript && test.includes(runner)) return `${manager.name} run test${manager === NPM ? " --" : ""}`;
  return `${manager.exec} ${runner === "vitest" ? "vitest run" : "jest"}`;
}
