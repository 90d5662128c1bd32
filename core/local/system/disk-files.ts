import { chmod, mkdir, readdir, readFile, realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { dig } from "../../base/documents/conform.js";
import { Failure, messageOf } from "../../base/failure.js";

const MAX_BYTES = 16 * 1024 * 1024;

/** UTF-8 text exactly as stored, with any BOM, or null when there is no such file. */
export async function readExactText(path: string): Promise<string | null> {
  try {
    if ((await stat(path)).size > MAX_BYTES) throw new Error("it is larger than 16 MiB");
    // Refuse invalid UTF-8, because a caller that writes the text back would lose those bytes.
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(await readFile(path));
  } catch (error) {
    if (dig(error, "code") === "ENOENT") return null;
    throw new Failure("unreadable", `${path} cannot be read: ${messageOf(error)}`);
  }
}

/** Replaces the whole file or none of it. */
export async function replaceFile(path: string, content: string | Buffer): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const target = await realpath(path).catch(() => path);
  const before = await stat(target).catch(() => null);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    await writeFile(draft, content);
    if (before) await chmod(draft, before.mode);
    await rename(draft, target);
  } finally {
    await rm(draft, { force: true });
  }
}

/** Everything but folders, at any depth, as paths from `folder` with `/`. Empty when there is no such folder. */
export async function listFiles(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => {
    if (dig(error, "code") === "ENOENT") return [];
    throw new Failure("unreadable", `${folder} cannot be read: ${messageOf(error)}`);
  });
  const below = async (name: string): Promise<string[]> =>
    (await listFiles(join(folder, name))).map((path) => `${name}/${path}`);
  return (await Promise.all(entries.map((entry) => (entry.isDirectory() ? below(entry.name) : [entry.name])))).flat();
}
