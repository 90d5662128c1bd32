import { messageOf } from "../core/base/failure.js";
import { STEPS } from "./steps.js";

const asked = process.argv.slice(2);
const unknown = asked.filter((name) => !Object.hasOwn(STEPS, name));
if (unknown.length > 0) {
  console.error(`no step named ${unknown.join(", ")}; the steps are ${Object.keys(STEPS).join(", ")}`);
  process.exit(2);
}

// A failure does not stop the run, so that one run shows everything that is wrong.
const failed: string[] = [];
for (const [name, step] of Object.entries(STEPS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  console.log(`== ${name}`);
  const problems = await step(process.cwd()).catch((error: unknown) => [messageOf(error)]);
  for (const problem of problems) console.log(problem);
  if (problems.length > 0) failed.push(name);
}
console.log(failed.length === 0 ? "== passed" : `== failed: ${failed.join(", ")}`);
process.exitCode = failed.length === 0 ? 0 : 1;
