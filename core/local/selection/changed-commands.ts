import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "yaml";
import { dig, isRecord } from "../../base/documents/conform.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import type { Versions } from "./exit-ids.js";
import { manifestOf } from "./packages.js";

/** The gate settings or package scripts that differ between two versions of the settings file or a package.json. */
export function changedCommands(path: string, [before, after]: Versions): string[] {
  if (path !== SETTINGS_PATH) {
    // A new package replaces no command, and a removed one has no tests left.
    if (before === null || after === null) return [];
    const names = differingKeys(manifestOf(before)?.scripts, manifestOf(after)?.scripts);
    return names.map((name) => `scripts.${name} in ${path}`);
  }
  const [old, current] = [before, after].map(settingsIn);
  const gates = differingKeys(dig(old, "gates"), dig(current, "gates")).map((name) => `gates.${name}`);
  return dig(old, "extends") === dig(current, "extends") ? gates : ["extends", ...gates];
}

function settingsIn(text: string | null): unknown {
  try {
    return parseDocument(text ?? "").toJS();
  } catch {
    return null;
  }
}

function differingKeys(before: unknown, after: unknown): string[] {
  const keys = [before, after].flatMap((value) => (isRecord(value) ? Object.keys(value) : []));
  return [...new Set(keys)].filter((key) => !isDeepStrictEqual(dig(before, key), dig(after, key)));
}
