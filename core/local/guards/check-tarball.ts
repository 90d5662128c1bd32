import type { TarballReport } from "../../../schema/generated/reports/guard-tarball.js";
import { Failure, messageOf } from "../../base/failure.js";
import { type Pattern, userPattern } from "../../policy/patterns.js";
import { readArchive } from "./read-archive.js";
import { type Leak, leaksIn } from "./rules/packed-files.js";

export async function checkTarball(path: string, sources: readonly string[], maxMiB: number): Promise<TarballReport> {
  if (sources.length === 0) {
    const repair = "give --pattern, or list identity.forbidden_public in the team file";
    throw new Failure("no-pattern", "there is no pattern to look for", repair);
  }
  const patterns = sources.map(compiled);
  const matches: Leak[] = [];
  let entries = 0;
  for await (const files of readArchive(path, maxMiB)) {
    entries += files.length;
    matches.push(...leaksIn(files, patterns));
  }
  const schema = { name: "teamgate.guard-tarball", version: 1 } as const;
  return { schema, ok: matches.length === 0, entries, patterns: patterns.length, matches };
}

function compiled(source: string, index: number): Pattern {
  // An empty pattern usually comes from an unset shell variable.
  if (source === "")
    throw new Failure(
      "pattern",
      `pattern ${index + 1} is empty`,
      "remove it, or set the shell variable that it comes from",
    );
  try {
    return userPattern(source);
  } catch (error) {
    // The error quotes the pattern, which may be a secret, so keep only the text after its last colon.
    const why = messageOf(error).split(": ").at(-1);
    throw new Failure(
      "pattern",
      `pattern ${index + 1} is not a regular expression: ${why}`,
      "write it in JavaScript's syntax",
    );
  }
}
