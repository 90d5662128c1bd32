import { sign } from "node:crypto";
import { Octokit } from "@octokit/rest";
import { expect, onTestFinished } from "vitest";
import { type FakeGitHubOptions, type RepoOptions, startFakeGitHub } from "./github/index.js";

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

/** A fake with one repository and clients for it. The test fails if it leaves a contract violation behind. */
export async function fakeApi(options?: FakeGitHubOptions, repoOptions?: RepoOptions) {
  const github = await startFakeGitHub(options);
  onTestFinished(async () => {
    await github.close();
    expect(github.violations).toEqual([]);
  });
  const repo = github.createRepo("acme/web", repoOptions);
  const client = (auth?: string) => {
    const octokit = new Octokit({ auth, baseUrl: `${github.url}/api/v3`, log: quiet });
    const request = (route: string, parameters = {}) =>
      octokit.request(route.replace("~", "/repos/acme/web"), parameters);
    const data = async (route: string, parameters = {}) => (await request(route, parameters)).data;
    const status = async (route: string, parameters = {}) =>
      (await request(route, parameters).catch((error) => error)).status;
    /** The whole answer, errors included. */
    const graphql = async (query: string, variables = {}) =>
      (await octokit.request(`POST ${github.url}/api/graphql`, { query, variables })).data;
    return { octokit, request, data, status, graphql };
  };
  /** Signed in as the App itself. */
  const jwt = () => {
    const parts = [{ alg: "RS256" }, { iss: github.app.id, exp: Math.floor(Date.now() / 1000) + 300 }];
    const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
    return client(`${text}.${sign("sha256", Buffer.from(text), github.privateKey).toString("base64url")}`);
  };
  return { github, repo, client, jwt, app: client(repo.installationToken()) };
}
