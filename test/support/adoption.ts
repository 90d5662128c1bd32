import { onTestFinished, vi } from "vitest";
import { expectReport, teamgate } from "./cli.js";
import { fakeApi } from "./fake-api.js";
import { APP_GRANTS } from "./hosts.js";
import { TEAM_FILE } from "./team.js";

/** A repository on the fake whose policy is merged, with no ruleset yet. A null text leaves a file out. */
export async function adopted({ files, ...repoOptions } = {}) {
  const all = { "README.md": "# Web\n", ".github/team.yaml": TEAM_FILE, ...files };
  const hosted = await fakeApi({ app: structuredClone(APP_GRANTS) }, { files: all, ...repoOptions });
  const envOf = (login) => ({ GITHUB_API_URL: hosted.github.url, GITHUB_TOKEN: hosted.github.userToken(login) });
  onTestFinished(() => vi.unstubAllEnvs());
  return {
    ...hosted,
    /** The built CLI, as an admin. */
    run: (args, env = {}) =>
      teamgate([...args.split(" "), "--repo", "acme/web"], { env: { ...envOf("maintainer"), ...env } }),
    /** A command's report, from this process to spare the CLI's start-up. */
    async report(command, options = {}, login = "maintainer") {
      for (const [name, value] of Object.entries(envOf(login))) vi.stubEnv(name, value);
      const { json } = await command({ repo: "acme/web", json: true, ...options });
      expectReport(command.name, json);
      return json;
    },
  };
}
