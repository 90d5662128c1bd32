import { createHash } from "node:crypto";
import type { Notes } from "../system/notes.js";

/** In bytes. With a prefix, a hash and a suffix it stays under the 255 that file systems allow. */
const MAX_NAME_BYTES = 120;

export function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 12);
}

/**
 * A branch as part of a file name, with `_` for `/`. The first branch to need a name keeps it. Another
 * with the same one, letter case aside, gets a suffix that starts with `~`, which no branch can hold.
 */
export async function fileNameOf(notes: Notes, branch: string): Promise<string> {
  const plain = branch.replace(/[/\p{Cc}]/gu, "_");
  const withHash = `${[...plain].slice(0, MAX_NAME_BYTES / 4).join("")}~${digestOf(branch)}`;
  if (Buffer.byteLength(plain) > MAX_NAME_BYTES) return withHash;
  const reservation = `names/${digestOf(plain.normalize().toLowerCase())}`;
  await notes.create(reservation, { branch });
  return (await notes.read(`${reservation}/branch`)) === branch ? plain : withHash;
}
