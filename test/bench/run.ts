// `npm run bench` runs every benchmark; `npm run bench -- commits` runs those named. Each is a script that
// prints its figures with `report` from ./measure.js, and has a process and the machine to itself.
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { basename } from "node:path";
import { fileURLToPath } from "node:url";

const SUFFIX = ".bench.ts";
const known = readdirSync(new URL(".", import.meta.url))
  .filter((file) => file.endsWith(SUFFIX))
  .map((file) => basename(file, SUFFIX));
const named = process.argv.slice(2).map((name) => basename(name, SUFFIX));
const unknown = named.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  console.error(`no benchmark named ${unknown.join(", ")}; there are: ${known.join(", ")}`);
  process.exit(2);
}

console.log(
  `Node ${process.version}, ${availableParallelism()} x ${cpus()[0]?.model}, load ${loadavg()[0].toFixed(1)}`,
);
for (const name of named.length > 0 ? named : known) {
  console.log(`\n${name}`);
  const script = fileURLToPath(new URL(`${name}${SUFFIX}`, import.meta.url));
  const env = { ...process.env, GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  if (spawnSync(process.execPath, ["--import", "tsx", script], { stdio: "inherit", env }).status !== 0) {
    process.exitCode = 1;
  }
}
