import { mkdtemp, readdir, readFile, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { examplesIn } from "../core/local/guards/rules/examples.js";

export const CLI = "dist/cli/teamgate.js";

/** Examples print the same on every machine, commit hashes included, and cannot reach GitHub. */
const ENVIRONMENT = {
  HOME: "/nonexistent",
  LC_ALL: "C",
  TZ: "UTC",
  GITHUB_API_URL: "http://127.0.0.1:1",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "Agents",
  GIT_AUTHOR_EMAIL: "agents@example.com",
  GIT_AUTHOR_DATE: "2026-01-01T00:00:00Z",
  GIT_COMMITTER_NAME: "Agents",
  GIT_COMMITTER_EMAIL: "agents@example.com",
  GIT_COMMITTER_DATE: "2026-01-01T00:00:00Z",
};

const NEVER_PACKED = [
  String.raw`-----BEGIN [A-Z ]*PRIVATE KEY-----(\\n[A-Za-z0-9+/]{40}|$)`,
  String.raw`\b(gh[pousr]_|npm_)[A-Za-z0-9]{36}|\bgithub_pat_\w{40}`,
  String.raw`claude\.ai/code/session_\w{20}`,
  String.raw`^package/(.*/)?(\.env|[^/]*\.pem|[^/]*\.test\.ts)$`,
];

export function guardProvenance(root: string, ...flags: string[]): Promise<string[]> {
  const paths = ["--fixtures", "test/fixtures/webhooks", "--matrix", ".ci/contract/capture-coverage.json"];
  return guard(root, ["provenance", ...paths, ...flags]);
}

export async function guardDocs(root: string, ...flags: string[]): Promise<string[]> {
  const docs = (await readdir(join(root, "docs"), { recursive: true })).map((path) => `docs/${path}`);
  const pages: string[] = [];
  for (const page of [...(await readdir(root)), ...docs].filter((path) => path.endsWith(".md")).sort()) {
    if (examplesIn(await readFile(join(root, page), "utf8")).length > 0) pages.push(page);
  }
  return guard(root, ["docs", ...pages, ...flags]);
}

export function guardTarball(root: string): Promise<string[]> {
  // A path as short as /app is in many a URL.
  const buildPath = root.split("/").length > 2 ? [String.raw`(?<![\w.])${root.replace(/[^\w/]/g, ".")}/`] : [];
  const patterns = [...NEVER_PACKED, ...buildPath].flatMap((pattern) => ["--pattern", pattern]);
  return inScratch(async (scratch) => {
    await execa("npm", ["pack", "--ignore-scripts", "--pack-destination", scratch], { cwd: root });
    const [tarball = ""] = await readdir(scratch);
    return guard(root, ["tarball", join(scratch, tarball), ...patterns]);
  });
}

function guard(root: string, args: readonly string[]): Promise<string[]> {
  return inScratch(async (scratch) => {
    await symlink(join(root, CLI), join(scratch, "teamgate"));
    const env = { ...ENVIRONMENT, TMPDIR: scratch, PATH: `${scratch}${delimiter}${process.env.PATH}` };
    const run = await execa("teamgate", ["guard", ...args], {
      cwd: root,
      env,
      extendEnv: false,
      all: true,
      reject: false,
    });
    return run.failed ? [run.all || `${run.shortMessage}`] : [];
  });
}

async function inScratch<T>(work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "teamgate-ci-"));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true }));
}
