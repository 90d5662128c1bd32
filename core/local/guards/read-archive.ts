import { open } from "node:fs/promises";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { Parser, type ReadEntry } from "tar";
import { Failure, messageOf } from "../../base/failure.js";
import type { PackedFile } from "./rules/packed-files.js";

const BLOCK = 512;

/** The entries of a tar or gzipped tar, as they stream past. Nothing is written to disk. */
export async function* readArchive(path: string, maxMebibytes: number): AsyncGenerator<PackedFile[]> {
  const limit = maxMebibytes * 1024 * 1024;
  const ready: PackedFile[] = [];
  const seen = { entries: 0, declared: 0, unpacked: 0, end: false };
  let fault: unknown;

  const parser = new Parser({ strict: true })
    .on("error", (error: unknown) => {
      fault ??= error;
    })
    .on("ignoredEntry", () => {
      fault ??= "an entry is of a kind that cannot be scanned";
    })
    .on("eof", () => {
      seen.end = true;
    })
    .on("entry", (entry: ReadEntry) => {
      seen.entries += 1;
      seen.declared += entry.size;
      const chunks: Buffer[] = [];
      const text = (): string => entry.linkpath || new TextDecoder().decode(Buffer.concat(chunks));
      entry.on("end", () => ready.push({ path: entry.path, text: text() })).on("data", (chunk) => chunks.push(chunk));
    });

  try {
    for await (const chunk of await unpacked(path)) {
      seen.unpacked += chunk.length;
      // A block at a time, as the parser silently drops whatever follows the end mark.
      let at = 0;
      for (; at < chunk.length && !seen.end && !fault; at += BLOCK) parser.write(chunk.subarray(at, at + BLOCK));
      if (chunk.subarray(at).some(Boolean)) fault ??= "there is data after its end";
      if (Math.max(seen.declared, seen.unpacked) > limit)
        throw new Failure(
          "too-large",
          `${path} unpacks to more than ${maxMebibytes} MiB`,
          "if that size is expected, pass a larger --max-size",
        );
      if (fault) throw fault;
      yield ready.splice(0);
    }
    if (seen.entries === 0) throw new Error("it holds no entries");
    if (!seen.end) throw new Error("it is cut short");
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure("unreadable", `${path} cannot be read as a tar archive: ${messageOf(error)}`);
  }
}

/** The parser can gunzip too, but then its output could not be counted against the limit. */
async function unpacked(path: string): Promise<Readable> {
  const file = await open(path);
  const magic = Buffer.alloc(2);
  await file.read(magic, 0, 2, 0).catch(async (error: unknown) => {
    await file.close();
    throw error;
  });
  const bytes = file.createReadStream({ start: 0 });
  return magic.toString("hex") === "1f8b" ? pipeline(bytes, createGunzip({ chunkSize: 256 * 1024 }), () => {}) : bytes;
}
