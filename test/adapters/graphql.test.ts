import { Octokit } from "@octokit/rest";
import { expect, it, vi } from "vitest";
import { Api, newCache } from "../../core/adapters/github/api.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { Meter } from "../../core/adapters/github/meter.js";
import { fakeApi } from "../support/fake-api.js";

const QUERY = "query($owner: String!, $repo: String!) { repository(owner: $owner, name: $repo) { nameWithOwner } }";
const log = { debug() {}, info() {}, warn() {}, error() {} };

async function connect(rateLimits = {}) {
  const { github, repo } = await fakeApi({ rateLimits });
  const options = { longestWaitMs: 0, meter: new Meter(), beforeWrite: vi.fn() };
  const octokit = new Octokit({ baseUrl: `${github.url}/api/v3`, auth: repo.installationToken(), log });
  return { github, ...options, api: new Api(withRetries(octokit, options), "acme/web", newCache()) };
}

it("runs a query at Enterprise Server's path, as a read that leaves the REST budget alone", async () => {
  const { api, meter, beforeWrite } = await connect();
  expect(await api.graphql(QUERY, api.where)).toEqual({ repository: { nameWithOwner: "acme/web" } });
  expect(beforeWrite).not.toHaveBeenCalled();
  expect([meter.quota, meter.graphqlQuota.remaining]).toEqual([null, 4999]);
});

it("retries GitHub's own error, and gives a refusal its REST status", async () => {
  const { api, github } = await connect();
  github.faults.fail("/graphql", { type: "INTERNAL" });
  await expect(api.graphql(QUERY, { owner: "acme", repo: "none" })).rejects.toMatchObject({ status: 404 });
});

it("knows a rate limit that comes with status 200", async () => {
  const { api } = await connect({ installation: 1 });
  await api.graphql(QUERY, api.where);
  await expect(api.graphql(QUERY, api.where)).rejects.toMatchObject({ status: 429 });
});

it("goes on with REST calls while GraphQL is out of points", () => {
  const meter = new Meter();
  meter.pause(60_000, { "x-ratelimit-resource": "graphql", "x-ratelimit-remaining": "0" });
  expect([meter.pauseLeft(true) > 0, meter.pauseLeft(false) > 0]).toEqual([true, false]);
});
