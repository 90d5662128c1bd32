import { expect, test } from "vitest";
import { fakeApi } from "./fake-api.js";

const fast = { contract: false };
const inRepo = (fields) => `{ repository(owner: "acme", name: "web") { ${fields} } }`;
const typesOf = ({ errors }) => errors?.map(({ type }) => type);
const COMMIT =
  "mutation ($input: CreateCommitOnBranchInput!) { createCommitOnBranch(input: $input) { commit { oid } } }";
const commitOn = (expectedHeadOid) => ({
  input: {
    branch: { repositoryNameWithOwner: "acme/web", branchName: "main" },
    message: { headline: "Record" },
    fileChanges: { additions: [{ path: "a/b.txt", contents: btoa("x\n") }] },
    expectedHeadOid,
  },
});

test("createCommitOnBranch needs the expected head, write access, and rules that allow it", async () => {
  const { repo, app, client } = await fakeApi(fast);
  const before = repo.tip();
  const { createCommitOnBranch } = await app.octokit.graphql(COMMIT, commitOn(before));
  expect([repo.tip(), repo.read("main", "a/b.txt")]).toEqual([createCommitOnBranch.commit.oid, "x\n"]);
  expect(typesOf(await app.graphql(COMMIT, commitOn(before)))).toEqual(["STALE_DATA"]);
  const reader = client(repo.workflowToken({ readOnly: true }));
  expect(typesOf(await reader.graphql(COMMIT, commitOn(repo.tip())))).toEqual(["FORBIDDEN"]);
  repo.require("main", ["gate"]);
  expect(typesOf(await app.graphql(COMMIT, commitOn(repo.tip())))).toEqual(["FORBIDDEN"]);
  expect(repo.log()).toHaveLength(2);
});

test("refs, trees and blobs are found by expression, and what is missing is null", async () => {
  const { repo, app } = await fakeApi(fast, { files: { "a/b.txt": "x\n" } });
  const { data } = await app.graphql(
    inRepo(`ref(qualifiedName: "main") { target { oid } } none: object(expression: "main:c") { oid }
      object(expression: "main:a") { ... on Tree { entries { path object { ... on Blob { text } } } } }`),
  );
  expect(data.repository).toEqual({
    ref: { target: { oid: repo.tip() } },
    none: null,
    object: { entries: [{ path: "a/b.txt", object: { text: "x\n" } }] },
  });
});

test("pull requests are paged with their heads' results, and priced by the sizes asked for", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const [first, second] = ["a", "b"].map((head) => repo.openPull({ head }));
  repo.postStatus({ sha: first.head, context: "ci", state: "failure" });
  repo.postCheckRun({ sha: first.head, name: "gate" });
  const page = async (range) => {
    const { data } = await app.graphql(
      inRepo(`pullRequests(${range}, states: OPEN) { pageInfo { endCursor hasNextPage } nodes { headRefOid updatedAt
        commits(last: 1) { nodes { commit { statusCheckRollup { state contexts(first: 20) { nodes {
          ... on StatusContext { context state } ... on CheckRun { name conclusion checkSuite { app { slug } } } } } } } } } } }`),
    );
    return data.repository.pullRequests;
  };
  const { nodes, pageInfo } = await page("first: 1");
  expect(nodes[0].commits.nodes[0].commit.statusCheckRollup.contexts.nodes).toEqual([
    { name: "gate", conclusion: "SUCCESS", checkSuite: { app: { slug: "other-ci" } } },
    { context: "ci", state: "FAILURE" },
  ]);
  expect((await page(`first: 100, after: "${pageInfo.endCursor}"`)).nodes).toMatchObject([{ headRefOid: second.head }]);
  expect(github.calls).toMatchObject({ reads: 2, writes: 0, quota: 3 });
});

test("GraphQL has a budget of its own, and says with status 200 that it is spent", async () => {
  const { app } = await fakeApi({ ...fast, rateLimits: { installation: 1 } });
  expect(typesOf(await app.graphql(inRepo("name")))).toBeUndefined();
  expect(typesOf(await app.graphql(inRepo("name")))).toEqual(["RATE_LIMITED"]);
  expect(await app.status("GET ~")).toBe(200);
});

test("an invalid query, a list without a size and a field that the fake lacks are each recorded", async () => {
  const { github, app } = await fakeApi(fast);
  for (const fields of ["colour", "pullRequests { nodes { id } }", "forkCount"]) await app.graphql(inRepo(fields));
  expect(github.violations.splice(0)).toEqual(
    ["colour", "`first` or `last`", "Repository.forkCount"].map((text) => expect.stringContaining(text)),
  );
});

test("a thread says who wrote, edited and resolved it, moves with its line, and is outdated when that changes", async () => {
  const { repo, app } = await fakeApi(fast);
  const pr = repo.openPull({ head: "a", commits: [{ files: { "a.ts": "one\ntwo\n" } }] });
  const oid = pr.head;
  const thread = pr.inline("coderabbitai[bot]", { path: "a.ts", line: 2, body: "Major" });
  thread.comment.edit("Minor", "agents");
  thread.resolve("agents");
  const threads = async () => {
    const { data } = await app.graphql(
      inRepo(`pullRequest(number: 1) { reviewThreads(first: 9) { nodes { line isOutdated isResolved resolvedBy { login }
        comments(first: 9) { nodes { body lastEditedAt editor { login } originalCommit { oid } pullRequestReview { state }
          author { __typename login ... on Bot { databaseId } } } } } } }`),
    );
    return data.repository.pullRequest.reviewThreads.nodes;
  };
  pr.push({ files: { "a.ts": "zero\none\ntwo\n" } });
  const author = { __typename: "Bot", login: "coderabbitai", databaseId: 136622811 };
  const comment = { body: "Minor", author, editor: { login: "agents" }, originalCommit: { oid } };
  expect(await threads()).toMatchObject([
    { line: 3, isOutdated: false, isResolved: true, resolvedBy: { login: "agents" }, comments: { nodes: [comment] } },
  ]);
  pr.push({ files: { "a.ts": "zero\none\n2\n" } });
  await app.octokit.graphql(
    `mutation { unresolveReviewThread(input: { threadId: "${thread.id}" }) { thread { id } } }`,
  );
  expect(await threads()).toMatchObject([{ line: null, isOutdated: true, isResolved: false, resolvedBy: null }]);
  thread.comment.delete("agents");
  expect(await threads()).toEqual([]);
});

test("only the timeline and the issue's events say who dismissed a review, and what it was", async () => {
  const { repo, app } = await fakeApi(fast);
  const review = repo.openPull({ head: "a" }).requestChanges("maintainer", "Deletes user data");
  review.dismiss("agents");
  const { data } = await app.graphql(
    inRepo(`pullRequest(number: 1) { reviews(first: 9) { nodes { state } }
      timelineItems(first: 9, itemTypes: [REVIEW_DISMISSED_EVENT]) { nodes {
        ... on ReviewDismissedEvent { actor { login } previousReviewState review { databaseId } } } } }`),
  );
  const actor = { login: "agents" };
  expect(data.repository.pullRequest).toEqual({
    reviews: { nodes: [{ state: "DISMISSED" }] },
    timelineItems: { nodes: [{ actor, previousReviewState: "CHANGES_REQUESTED", review: { databaseId: review.id } }] },
  });
  expect(await app.data("GET ~/issues/1/events")).toMatchObject([
    { actor, dismissed_review: { review_id: review.id } },
  ]);
});
