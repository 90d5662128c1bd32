import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Document, isMap, parseDocument } from "yaml";
import { readText } from "../../../adapters/read-text.js";
import { Failure } from "../../../base/failure.js";
import type { HookName } from "./hook-scripts.js";

const CONFIG_NAMES = ["lefthook", ".lefthook", ".config/lefthook"].flatMap((name) => [`${name}.yml`, `${name}.yaml`]);
const SCRIPT = "teamgate.sh";

export interface Lefthook {
  configPath: string;
  config: Document;
  /** Where Teamgate's script goes. It is a script because lefthook skips commands when a push changes no file. */
  script: string;
}

/** Null unless lefthook manages this hook. It then replaces git's hook file at every install. */
export async function findLefthook(root: string, hook: HookName): Promise<Lefthook | null> {
  for (const name of CONFIG_NAMES) {
    const configPath = join(root, name);
    const text = await readText(configPath, "threw");
    if (text === null) continue;
    const config = parseDocument(text);
    if (config.errors.length > 0) throw new Failure("threw", `${name} is not valid YAML`, "correct it, and try again");
    if (!isMap(config.get(hook))) return null;
    return { configPath, config, script: join(root, String(config.get("source_dir") ?? ".lefthook"), hook, SCRIPT) };
  }
  return null;
}

export function listsScript({ config }: Lefthook, hook: HookName): boolean {
  return config.hasIn([hook, "scripts", SCRIPT]);
}

export async function addToLefthook(lefthook: Lefthook, hook: HookName): Promise<void> {
  const { config, configPath } = lefthook;
  if (listsScript(lefthook, hook)) return;
  if (!isMap(config.getIn([hook, "scripts"]))) config.deleteIn([hook, "scripts"]);
  config.setIn([hook, "scripts", SCRIPT], { runner: "sh", ...(hook === "pre-push" ? { use_stdin: true } : {}) });
  await writeFile(configPath, config.toString({ lineWidth: 0, flowCollectionPadding: false }));
}
