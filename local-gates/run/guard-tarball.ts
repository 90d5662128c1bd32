import { counted } from "../../core/base/strings.js";
import { checkTarball } from "../../core/local/guards/check-tarball.js";
import type { Outcome } from "../cli/command.js";
import { openGuardProject } from "../project.js";

export async function guardTarball(path: string, flags: { pattern?: string[]; maxSize?: number }): Promise<Outcome> {
  const { team, settings } = (await openGuardProject()).policy;
  const { patterns = team.forbiddenPublic, "max-size": maxSize = 256 } = settings.guards.tarball ?? {};
  const found = await checkTarball(path, flags.pattern ?? patterns, flags.maxSize ?? maxSize);

  const scanned = `${counted(found.entries, "entry", "entries")} scanned for ${counted(found.patterns, "pattern")}`;
  const lines = [
    ...found.matches.map((leak) => `${leak.file.replaceAll("\n", "\\n")}: matches pattern ${leak.patterns.join(", ")}`),
    `${scanned}: ${found.ok ? "clean" : `${counted(found.matches.length, "file")} must be corrected or left out of the package`}`,
  ];
  return { exit: found.ok ? "passed" : "refused", text: lines.join("\n"), json: found };
}
