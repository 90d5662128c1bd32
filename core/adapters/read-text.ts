import { readFile } from "node:fs/promises";
import { dig } from "../base/documents/conform.js";
import { Failure, messageOf } from "../base/failure.js";

/** A UTF-8 file without its BOM, or null when there is none. Any other fault is a `Failure` with this id. */
export async function readText(path: string, failureId: string = "file"): Promise<string | null> {
  try {
    return new TextDecoder().decode(await readFile(path));
  } catch (error) {
    if (dig(error, "code") === "ENOENT" || dig(error, "code") === "ENOTDIR") return null;
    throw new Failure(failureId, `${path} cannot be read: ${messageOf(error)}`);
  }
}
