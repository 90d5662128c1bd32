import { isUtf8 } from "node:buffer";
import { execFileSync } from "node:child_process";
import { Failure } from "../../../base/failure.js";
import { shortSha } from "../../../base/strings.js";

export interface Reworded {
  /** The new hash of each commit that was reworded, or that descends from one. */
  hashes: Map<string, string>;
  /** How many of those had a GPG or SSH signature, which cannot hold for the new commit. */
  unverified: number;
}

/** Signature headers, which are invalid once a commit or its parents change. Indented lines continue a header. */
const CRYPTOGRAPHIC = /\n(gpgsig|gpgsig-sha256|mergetag) [^\n]*(\n [^\n]*)*/g;

/**
 * Writes copies of commits with new messages, and of their descendants within `revisions`. It moves no ref.
 * The objects are copied byte for byte, so trees, authors, committers, dates and merges stay as they were.
 */
export function reword(cwd: string, revisions: readonly string[], messages: ReadonlyMap<string, string>): Reworded {
  const env = { ...process.env, GIT_GRAFT_FILE: "" };
  // Latin-1 keeps every byte, whatever encoding a commit is in.
  const run = (args: string[], input: string = ""): string =>
    execFileSync("git", ["--no-replace-objects", ...args], {
      cwd,
      env,
      input: Buffer.from(input, "latin1"),
      stdio: "pipe",
      maxBuffer: 256 * 1024 * 1024,
    }).toString("latin1");

  const reworded: Reworded = { hashes: new Map(), unverified: 0 };
  const { hashes } = reworded;
  for (const line of run(["rev-list", "--topo-order", "--reverse", "--parents", ...revisions, "--"]).split("\n")) {
    const [hash = "", ...parents] = line.split(" ");
    const message = messages.get(hash);
    if (message === undefined && !parents.some((parent) => hashes.has(parent))) continue;

    const object = run(["cat-file", "commit", hash]);
    const [header = ""] = object.split("\n\n", 1);
    if (message !== undefined) requireUtf8(hash, header, object.slice(header.length));
    const newHeader = header
      .replace(CRYPTOGRAPHIC, "")
      .replace(/(?<=\nparent )\w+/g, (parent) => hashes.get(parent) ?? parent);
    const rest = message === undefined ? object.slice(header.length) : Buffer.from(`\n\n${message}`).toString("latin1");
    hashes.set(hash, run(["hash-object", "-t", "commit", "-w", "--stdin"], newHeader + rest).trim());
    if (header.includes("\ngpgsig")) reworded.unverified += 1;
  }
  return reworded;
}

function requireUtf8(hash: string, header: string, message: string): void {
  if (!/\nencoding (?!utf-?8\b)/i.test(header) && isUtf8(Buffer.from(message, "latin1"))) return;
  const repair = "reword it in UTF-8, or comment /teamgate sign on the pull request";
  throw new Failure("message", `the message of ${shortSha(hash)} is not UTF-8, so it cannot be signed`, repair);
}
