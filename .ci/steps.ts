import { readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { COMMANDS } from "../local-gates/commands/index.js";
import { EVIDENCE, readEvidence, schemaProblems, unreachedExits } from "./evidence.js";
import { CONTRACT, REFERENCES, staleFiles } from "./generated-files.js";
import { CLI, guardDocs, guardProvenance, guardTarball } from "./own-guards.js";

/** Gives what is wrong with the project at `root`. */
type Step = (root: string) => Promise<string[]>;

/** In order. The build comes early, as it makes the types that the type check reads. */
export const STEPS = {
  lint: (root) => script(root, "lint"),
  build: (root) => script(root, "build"),
  typecheck: (root) => script(root, "typecheck"),
  unused: (root) => script(root, "unused"),
  async test(root) {
    await rm(join(root, EVIDENCE), { force: true });
    return script(root, "test");
  },
  async version(root) {
    const { version } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));
    const { all, failed } = await execa(join(root, CLI), ["--version"], { all: true, reject: false });
    return !failed && all === version ? [] : [`${CLI} --version gave "${all}", not ${version}`];
  },
  schemas: async (root) => schemaProblems(root, COMMANDS, await readEvidence(root)),
  contract: async (root) => [
    ...(await staleFiles(root, [CONTRACT])),
    ...unreachedExits(COMMANDS, await readEvidence(root)),
  ],
  reference: (root) => staleFiles(root, REFERENCES),
  provenance: (root) => guardProvenance(root),
  docs: (root) => guardDocs(root),
  tarball: guardTarball,
} satisfies Record<string, Step>;

async function script(root: string, name: string): Promise<string[]> {
  const { failed } = await execa("npm", ["run", "--silent", name], { cwd: root, stdio: "inherit", reject: false });
  return failed ? [`npm run ${name} failed`] : [];
}
