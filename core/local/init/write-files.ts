import { lstat, mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { InitReport } from "../../../schema/generated/reports/init.js";
import { Failure, messageOf } from "../../base/failure.js";
import { replaceFile } from "../system/disk-files.js";
import type { InitOptions, Proposal } from "./propose.js";
import { type Source, withSource } from "./rules/source.js";

/** Writes the files that are absent. In one that exists it changes only the placeholder, and only with --from. */
export async function writeFiles(
  root: string,
  files: Proposal["files"],
  source: Source | null,
  { from, dryRun }: InitOptions,
): Promise<InitReport["files"]> {
  const written: InitReport["files"] = [];
  for (const { path, text: proposed } of files) {
    const target = join(root, path);
    const existing = await lstat(target).catch(() => null);
    // Latin-1 reads each byte as one character, so a file in any encoding is written back as it was.
    const before = from && existing?.isFile() ? await readFile(target, "latin1") : null;
    const template = existing ? before : proposed;
    const text = template && source ? withSource(template, source) : template;
    if (text === null || text === before) {
      written.push({ path, state: "kept" });
      continue;
    }
    written.push({ path, state: dryRun ? "proposed" : "written" });
    if (dryRun) continue;
    try {
      await mkdir(dirname(target), { recursive: true });
      if (existing) await replaceFile(target, Buffer.from(text, "latin1"));
      else await writeFile(target, text, { flag: "wx" });
    } catch (error) {
      throw new Failure("file", `${path} cannot be written: ${messageOf(error)}`);
    }
  }
  return written;
}
