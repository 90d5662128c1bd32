import { readFileSync } from "node:fs";
import { dig } from "../base/documents/conform.js";
import { Failure, messageOf } from "../base/failure.js";

/** A UTF-8 file without its BOM, or null when there is none. Any other fault is a `Failure` with this id. */
export async function readText(path: string, failureId: string = "file"): Promise<string | null> {
  try {
    // The first asynchronous read costs a process milliseconds, which the hooks would pay at every start.
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (dig(error, "code") === "ENOENT" || dig(error, "code") === "ENOTDIR") return null;
    throw new Failure(failureId, `${path} cannot be read: ${messageOf(error)}`);
  }
}
