import { randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { readText } from "../../adapters/read-text.js";
import { dig } from "../../base/documents/conform.js";

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes(String(dig(error, "code")));
}

/**
 * The folder where the local checks keep their state. Paths are relative to `dir`. Files are written and removed by
 * renaming, so a process that is killed never leaves a partial one. They are small, so the calls are synchronous,
 * which saves `todo` from loading Node's asynchronous file functions.
 */
export class Notes {
  constructor(readonly dir: string) {}

  read(path: string): Promise<string | null> {
    return readText(join(this.dir, path));
  }

  async write(path: string, text: string): Promise<void> {
    const draft = this.hidden(path);
    mkdirSync(dirname(draft), { recursive: true });
    writeFileSync(draft, text);
    renameSync(draft, join(this.dir, path));
  }

  /** For logs. */
  append(path: string, text: string): void {
    mkdirSync(join(this.dir, dirname(path)), { recursive: true });
    appendFileSync(join(this.dir, path), text);
  }

  /** Makes a folder with these files, all at once. False when it already exists. */
  async create(path: string, files: Readonly<Record<string, string>>): Promise<boolean> {
    const draft = this.hidden(path);
    mkdirSync(draft, { recursive: true });
    for (const [name, text] of Object.entries(files)) writeFileSync(join(draft, name), text);
    try {
      // A rename replaces an empty folder, and no other.
      renameSync(draft, join(this.dir, path));
      return true;
    } catch (error) {
      rmSync(draft, { recursive: true });
      if (hasCode(error, "ENOTEMPTY", "EEXIST")) return false;
      throw error;
    }
  }

  /** Sorted names. Empty when there is no such folder. */
  async list(folder: string): Promise<string[]> {
    try {
      return readdirSync(join(this.dir, folder))
        .filter((name) => !name.startsWith("."))
        .sort();
    } catch (error) {
      if (hasCode(error, "ENOENT")) return [];
      throw error;
    }
  }

  async remove(path: string): Promise<void> {
    const gone = this.hidden(path);
    try {
      renameSync(join(this.dir, path), gone);
    } catch (error) {
      if (!hasCode(error, "ENOENT")) throw error;
    }
    rmSync(gone, { recursive: true, force: true });
  }

  private hidden(path: string): string {
    return join(this.dir, dirname(path), `.${randomUUID()}`);
  }
}
