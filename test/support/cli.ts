import { appendFileSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Ajv } from "ajv";
import { execa } from "execa";
import { expect } from "vitest";
import { EVIDENCE } from "../../.ci/evidence.js";
import { exitsOf } from "../../local-gates/cli/command.js";
import { COMMANDS } from "../../local-gates/commands/index.js";
import { runWarm } from "./warm-cli.js";

export const CLI = fileURLToPath(new URL("../../dist/cli/teamgate.js", import.meta.url));

/** The developer's tokens and settings must not reach the CLI, and nothing may leave loopback. */
export function cleanEnvironment(extra = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => /^(PATH|TMPDIR|LANG|GIT_CONFIG_.*)$/.test(name));
  return { ...Object.fromEntries(inherited), HOME: "/nonexistent", GITHUB_API_URL: "http://127.0.0.1:1", ...extra };
}

/** Runs the built CLI. With --json, the output is held to its schema and comes back as `json`. */
export async function teamgate(args, { cwd = process.cwd(), env = {}, input = "" } = {}) {
  const options = { cwd, input, env: cleanEnvironment(env), extendEnv: false, reject: false, stripFinalNewline: false };
  // The hook ends its own process, and Node reads its own variables only as it starts.
  const needsOwnProcess = input.length > 0 || args[0] === "hook" || /\bNODE_/.test(Object.keys(env).join());
  const {
    exitCode: code,
    stdout,
    stderr,
  } = await (needsOwnProcess ? execa(process.execPath, [CLI, ...args], options) : runWarm(CLI, args, cwd, options.env));
  const spec = COMMANDS.find(({ name }) => `${args.join(" ")} `.startsWith(`${name} `));
  const json = args.includes("--json") && stdout ? JSON.parse(stdout) : undefined;
  if (json) expectReport({ "team.error": "error", "team.pr": "pr" }[json.schema?.name] ?? spec.report, json);
  return { code, stdout, stderr, json };
}

/** Asserts that a run ended in an exit id, such as `commits.refused`. */
export function expectExit(result, id) {
  const codes = COMMANDS.flatMap((spec) =>
    Object.entries(exitsOf(spec)).flatMap(([name, [code]]) => (`${spec.id}.${name}` === id ? [code] : [])),
  );
  expect(codes, `${id} is an exit id`).not.toEqual([]);
  expect(result.code, `${result.stdout}${result.stderr}`).toBe(codes[0]);
  if (result.json?.schema?.name === "team.error") expect(result.json.error.id).toBe(id);
  record(`exit ${id}`);
}

/** `npm run ci` fails on an exit id or a report schema that no test has recorded. */
function record(line) {
  appendFileSync(new URL(`../../${EVIDENCE}`, import.meta.url), `${line}\n`);
}

const validators = new Map();

export function expectReport(name, document) {
  if (!validators.has(name)) {
    const schema = JSON.parse(
      readFileSync(new URL(`../../schema/reports/${name}.schema.json`, import.meta.url), "utf8"),
    );
    validators.set(name, new Ajv({ allErrors: true, strict: false, discriminator: true }).compile(schema));
  }
  const validate = validators.get(name);
  validate(document);
  expect(validate.errors ?? [], `the output follows ${name}.schema.json`).toEqual([]);
  record(`report ${name}`);
}
