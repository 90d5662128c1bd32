import { writeFile } from "node:fs/promises";
import { CONTRACT, REFERENCES, regenerated } from "./generated-files.js";
import { guardDocs, guardProvenance } from "./own-guards.js";

const root = process.cwd();
for (const [file, text] of await regenerated(root, [CONTRACT, ...REFERENCES])) {
  await writeFile(file, text);
  console.log(`wrote ${file}`);
}
// Only on request: an example that changed is as likely a fault in the code as in the page.
const examples = process.argv.includes("--examples") ? await guardDocs(root, "--write") : [];
for (const problem of [...(await guardProvenance(root, "--write")), ...examples]) {
  console.error(problem);
  process.exitCode = 1;
}
