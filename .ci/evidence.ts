import { readdir, readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { readText } from "../core/adapters/read-text.js";
import { isRecord } from "../core/base/documents/conform.js";
import { type CommandSpec, exitsOf } from "../local-gates/cli/command.js";

/** The tests add `exit <id>` for each exit they assert, and `report <name>` for each output they validate. */
export const EVIDENCE = ".ci/evidence.log";

export async function readEvidence(root: string): Promise<Set<string>> {
  const log = await readText(join(root, EVIDENCE));
  if (log === null) throw new Error("the tests have not run here: npm run ci -- test");
  return new Set(log.split("\n"));
}

/**
 * `threw` is the frame's one catch-all for faults that no command foresaw, so one command reaching
 * it is enough. A command that gives it a meaning of its own has to reach it like any other id.
 */
export function unreachedExits(commands: readonly CommandSpec[], evidence: ReadonlySet<string>): string[] {
  const due = commands.flatMap((spec) =>
    Object.keys(exitsOf(spec)).flatMap((name) => (name === "threw" && !spec.exits.threw ? [] : `${spec.id}.${name}`)),
  );
  const unreached = [...new Set(due)].filter((id) => !evidence.has(`exit ${id}`));
  if (!commands.some(({ id }) => evidence.has(`exit ${id}.threw`))) unreached.push("threw");
  return unreached.map((id) => `no test reaches the exit ${id} through expectExit`);
}

export async function schemaProblems(
  root: string,
  commands: readonly CommandSpec[],
  evidence: ReadonlySet<string>,
): Promise<string[]> {
  const folder = join(root, "schema/reports");
  const names = (await readdir(folder)).map((file) => basename(file, ".schema.json"));
  const problems = commands.flatMap(({ name, report }) =>
    names.includes(report) ? [] : `${name} has no schema ${report}`,
  );
  for (const name of names) {
    if (!evidence.has(`report ${name}`)) problems.push(`no test holds real output to the schema ${name}`);
    const schema: unknown = JSON.parse(await readFile(join(folder, `${name}.schema.json`), "utf8"));
    problems.push(...faultsIn(schema, "#").map((fault) => `the schema ${name} ${fault}`));
  }
  return problems;
}

/** The coverage matrix is a file that other programs read by this key. */
const GIVEN_KEY = "notProduced";

/** An open object would let a new key into the output unseen. A choice of closed objects is closed. */
function faultsIn(node: unknown, at: string): string[] {
  if (typeof node !== "object" || node === null) return [];
  const inner = Object.entries(node).flatMap(([key, child]) => faultsIn(child, `${at}/${key}`));
  if (!isRecord(node) || ![node.type].flat().includes("object")) return inner;
  const isOpen = !node.oneOf && !node.anyOf && (node.additionalProperties ?? true) === true;
  const odd = Object.keys(node.properties ?? {}).filter((key) => /[^a-z\d_]/.test(key) && key !== GIVEN_KEY);
  return [
    ...(isOpen ? [`admits unknown keys at ${at}`] : []),
    ...odd.map((key) => `has the key ${key} at ${at}, which is not in snake_case`),
    ...inner,
  ];
}
