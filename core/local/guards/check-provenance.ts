import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { ProvenanceReport } from "../../../schema/generated/reports/guard-provenance.js";
import { parsedJson } from "../../base/documents/conform.js";
import { Failure } from "../../base/failure.js";
import { listFiles, readExactText, replaceFile } from "../system/disk-files.js";
import { coverageMatrix } from "./rules/provenance.js";

const README = /(^|\/)readme(\.md)?$/i;
const HOUSEKEEPING_FILE = /(^|\/)(\.DS_Store|\.gitkeep|\.gitignore|\.gitattributes)$/;

/** Both paths are absolute. */
export async function checkProvenance(folder: string, matrixFile: string, write: boolean): Promise<ProvenanceReport> {
  const paths = (await listFiles(folder)).filter(
    (path) => !HOUSEKEEPING_FILE.test(path) && join(folder, path) !== matrixFile,
  );
  const fixtures = paths.filter((path) => !README.test(path));
  if (fixtures.length === 0)
    throw new Failure("no-fixtures", `there are no fixtures in ${folder}`, "name their folder with --fixtures");

  const text = async (path: string): Promise<string> => ((await readExactText(path)) ?? "").replace(/^\uFEFF/, "");
  const readmes = new Map<string, string>();
  for (const path of paths) if (README.test(path)) readmes.set(path, await text(join(folder, path)));
  const matrix = coverageMatrix({ name: basename(folder), fixtures, readmes });

  // Compare parsed values, so that reformatting the file does not make it stale.
  const isCurrent = isDeepStrictEqual(parsedJson(await text(matrixFile)), matrix);
  if (write && !isCurrent) await replaceFile(matrixFile, `${JSON.stringify(matrix, null, 2)}\n`);
  const otherwise = write ? "written" : "stale";
  const state = isCurrent ? "current" : otherwise;
  const ok = state !== "stale" && matrix.problems.length === 0;
  return { schema: { name: "teamgate.guard-provenance", version: 1 }, ok, state, matrix };
}
