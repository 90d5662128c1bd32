import { createHash } from "node:crypto";
import type { Notes } from "../system/notes.js";

/** In bytes. With a prefix, a hash and a suffix it stays under the 255 that file systems allow. */
const MAX_NAME_BYTES = 120;

export function shortHash(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/**
 * Turns a branch name into part of a file name, with `_` for `/`. If two branches give the same name (ignoring case),
 * the first keeps it and the second gets a hash after a `~`, which git does not allow in branch names.
 */
export async function fileNameOf(notes: Notes, branch: string): Promise<string> {
  const plain = branch.replace(/[/\p{Cc}]/gu, "_");
  const withHash = `${[...plain].slice(0, MAX_NAME_BYTES / 4).join("")}~${shortHash(branch)}`;
  if (Buffer.byteLength(plain) > MAX_NAME_BYTES) return withHash;
  const reservation = `names/${shortHash(plain.normalize().toLowerCase())}`;
  await notes.create(reservation, { branch });
  return (await notes.read(`${reservation}/branch`)) === branch ? plain : withHash;
}
