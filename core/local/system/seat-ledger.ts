import { readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { validate } from "../../../schema/generated/seat-ledger.js";
import { readText } from "../../adapters/read-text.js";
import { dig } from "../../base/documents/conform.js";
import { Failure, messageOf } from "../../base/failure.js";
import { type Signer, signerOf } from "../../policy/template.js";

/** The seats that TeamCLI remembers for the projects at these roots. No ledger means none. */
export async function readSeatLedger(roots: readonly string[]): Promise<Signer[]> {
  const home = join(homedir(), ".config", "team");
  const folders = foldersIn(home);
  if (folders.length === 0) return [];
  const suffixes = await Promise.all(roots.map(suffixOf));
  const own = folders.filter((folder) => suffixes.some((suffix) => folder.endsWith(suffix)));
  return (await Promise.all(own.map((folder) => seatsIn(join(home, folder, "ledger.json"))))).flat();
}

function foldersIn(home: string): string[] {
  try {
    return readdirSync(home);
  } catch (error) {
    if (dig(error, "code") === "ENOENT" || dig(error, "code") === "ENOTDIR") return [];
    throw unreadable(home, messageOf(error));
  }
}

/** A project can be renamed, so only this part of its folder's name identifies it. */
async function suffixOf(root: string): Promise<string> {
  // Loaded late: most machines have no ledger, and this module takes milliseconds of every commit.
  const { createHash } = await import("node:crypto");
  const hash = createHash("sha256").update(realpathSync.native(root));
  return `-${hash.digest("hex").slice(0, 12)}`;
}

async function seatsIn(path: string): Promise<Signer[]> {
  const text = (await readText(path, "ledger")) ?? "[]";
  let entries: unknown;
  try {
    entries = JSON.parse(text);
  } catch (error) {
    throw unreadable(path, messageOf(error));
  }
  if (!validate(entries)) throw unreadable(path, "it is not a list of seats with display, role, model and version");
  return entries.map(({ display, role, model, version }) => signerOf({ display, role, model, version }));
}

function unreadable(path: string, why: string): Failure {
  return new Failure(
    "ledger",
    `TeamCLI's seat ledger ${path} cannot be read: ${why}`,
    "correct that file, or rename it so that it is ignored",
  );
}
