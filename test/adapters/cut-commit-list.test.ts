import { Octokit } from "@octokit/rest";
import nock from "nock";
import { afterEach, expect, it } from "vitest";
import { Api, newCache } from "../../core/adapters/github/api.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { filesOf } from "../../core/adapters/github/files.js";
import { historyOf } from "../../core/adapters/github/history.js";

const baseUrl = "http://127.0.0.1:1";
const log = { debug() {}, info() {}, warn() {}, error() {} };
const api = () => new Api(withRetries(new Octokit({ baseUrl, log }), { longestWaitMs: 0 }), "acme/web", newCache());
const commits = (from, to) =>
  Array.from({ length: to - from }, (_, n) => ({ sha: `c${from + n}`, commit: { message: "" }, parents: [] }));
afterEach(() => nock.cleanAll());

it.each([
  ["stops early", 150, 150, [commits(0, 100), []]],
  ["repeats a page", 200, 200, [commits(0, 100), commits(0, 100)]],
  ["caps its total", 100, 150, [commits(50, 150), []]],
  ["caps every count, and leaves the head out", 100, 100, [commits(0, 100)]],
])("refuses a comparison that %s", async (_, total_commits, ahead_by, pages) => {
  for (const page of pages) {
    nock(baseUrl)
      .get(/compare/)
      .reply(200, { total_commits, ahead_by, commits: page, files: [], merge_base_commit: { sha: "base" } });
  }
  await expect(historyOf(api()).compare("base", "c149")).rejects.toMatchObject({ id: "commits" });
});

it("does not take a commit that GitHub has not seen yet for a missing file", async () => {
  nock(baseUrl)
    .get(/contents/)
    .times(4)
    .reply(404, { message: "Not Found" })
    .get(/git\/trees/)
    .reply(404, { message: "Not Found" })
    .get(/git\/trees/)
    .reply(200, { tree: [{ path: "threads" }] });
  const files = filesOf(api());
  await expect(files.read("abc", "markers/0000.jsonl")).rejects.toMatchObject({ status: 404 });
  expect(await files.read("abc", "markers/0000.jsonl")).toBeNull();
});
