import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { readText } from "../../adapters/read-text.js";
import { dig } from "../../base/documents/conform.js";

/** The gates' own files. Paths are from `dir`. A kill at any point leaves each file whole or absent. */
export interface Notes {
  dir: string;
  read(path: string): Promise<string | null>;
  write(path: string, text: string): Promise<void>;
  /** For logs. */
  append(path: string, text: string): void;
  /** Makes a folder with these files, all at once. False when it already exists. */
  create(path: string, files: Readonly<Record<string, string>>): Promise<boolean>;
  /** Sorted names. Empty when there is no such folder. */
  list(folder: string): Promise<string[]>;
  remove(path: string): Promise<void>;
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes(String(dig(error, "code")));
}

/** Everything is made under a hidden name and renamed into place, and leaves the same way. */
export function notesAt(dir: string): Notes {
  const hidden = (path: string): string => join(dir, dirname(path), `.${randomUUID()}`);
  return {
    dir,
    read: (path) => readText(join(dir, path)),

    async write(path, text): Promise<void> {
      const draft = hidden(path);
      await mkdir(dirname(draft), { recursive: true });
      await writeFile(draft, text);
      await rename(draft, join(dir, path));
    },

    append(path, text): void {
      mkdirSync(join(dir, dirname(path)), { recursive: true });
      appendFileSync(join(dir, path), text);
    },

    async create(path, files): Promise<boolean> {
      const draft = hidden(path);
      await mkdir(draft, { recursive: true });
      await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(draft, name), text)));
      try {
        // A rename replaces an empty folder, and no other.
        await rename(draft, join(dir, path));
        return true;
      } catch (error) {
        await rm(draft, { recursive: true });
        if (hasCode(error, "ENOTEMPTY", "EEXIST")) return false;
        throw error;
      }
    },

    async list(folder): Promise<string[]> {
      try {
        return (await readdir(join(dir, folder))).filter((name) => !name.startsWith(".")).sort();
      } catch (error) {
        if (hasCode(error, "ENOENT")) return [];
        throw error;
      }
    },

    async remove(path): Promise<void> {
      const gone = hidden(path);
      try {
        await rename(join(dir, path), gone);
      } catch (error) {
        if (!hasCode(error, "ENOENT")) throw error;
      }
      await rm(gone, { recursive: true, force: true });
    },
  };
}
