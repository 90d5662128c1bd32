import { expect, it } from "vitest";
import { changesInEvent } from "../../../core/jobs/lag/changes-in-event.js";
import { rerunWhileStale } from "../../../core/jobs/lag/rerun-while-stale.js";

const AT = "2030-01-01T00:00:00Z";
const [SHA, OTHER_SHA] = ["a".repeat(40), "b".repeat(40)];
const JOB = { kind: "tracking" };

const STATUS = ["status", { id: 7, sha: SHA, context: "CI", created_at: AT }];
const CHECK_RUN = [
  "check_run",
  { action: "completed", check_run: { id: 7, name: "CI", head_sha: SHA, completed_at: AT } },
];
const WORKFLOW_RUN = [
  "workflow_run",
  { action: "completed", workflow_run: { id: 7, head_sha: SHA, run_attempt: 2, updated_at: AT } },
];
const DISMISSAL = [
  "pull_request_review",
  { action: "dismissed", pull_request: { number: 1, updated_at: AT }, review: { id: 7, submitted_at: AT } },
];

/** Runs a job that makes one read soon after the event, and says whether it was scheduled again. */
async function runsAgain(event, port, read, args, answer, secondsLater = 2) {
  const enqueued = [];
  const host = {
    repo: {
      history: {},
      pulls: {},
      results: {},
      reviewThreads: {},
      threads: {},
      [port]: { [read]: async () => answer },
    },
    knownChanges: changesInEvent(...event),
    now: () => new Date(Date.parse(AT) + secondsLater * 1000),
    enqueue: (job) => enqueued.push(job),
  };
  await rerunWhileStale(host, JOB, async ({ repo }) => {
    expect(await repo[port][read](...args)).toBe(answer);
    return null;
  });
  return enqueued.some(({ awaitsRead }) => awaitsRead);
}

it.each([
  ["lacks it", [{ id: 6 }], true],
  ["has it", [{ id: 7 }, { id: 6 }], false],
])("runs again after a status only if the list lacks it: the list %s", async (_, listed, expected) => {
  expect(await runsAgain(STATUS, "results", "statuses", [SHA], listed)).toBe(expected);
});

it("does not expect a status on another commit", async () => {
  expect(await runsAgain(STATUS, "results", "statuses", [OTHER_SHA], [])).toBe(false);
});

it("stops expecting a status after a minute", async () => {
  expect(await runsAgain(STATUS, "results", "statuses", [SHA], [], 61)).toBe(false);
});

it.each([
  ["is missing", [], true],
  ["is still running", [{ id: 7, conclusion: null }], true],
  ["has ended", [{ id: 7, conclusion: "failure" }], false],
])("runs again until a completed check run is listed as ended: it %s", async (_, listed, expected) => {
  expect(await runsAgain(CHECK_RUN, "results", "checkRuns", [SHA], listed)).toBe(expected);
});

it("does not expect another App's check run among Teamgate's own", async () => {
  expect(await runsAgain(CHECK_RUN, "results", "checkRuns", [SHA, 123], [])).toBe(false);
});

it.each([
  ["an earlier attempt", { attempt: 1, conclusion: "failure" }, true],
  ["that attempt, still running", { attempt: 2, conclusion: null }, true],
  ["that attempt, ended", { attempt: 2, conclusion: "failure" }, false],
  ["a later attempt, still running", { attempt: 3, conclusion: null }, false],
])("runs again until a workflow run's attempt is listed as ended: it shows %s", async (_, run, expected) => {
  expect(await runsAgain(WORKFLOW_RUN, "results", "workflowRuns", [SHA], [{ id: 7, ...run }])).toBe(expected);
});

it.each([
  ["APPROVED", true],
  ["DISMISSED", false],
])("runs again until a dismissed review is listed so: it is %s", async (state, expected) => {
  expect(await runsAgain(DISMISSAL, "pulls", "reviews", [1], [{ id: 7, state, body: "" }])).toBe(expected);
});

it.each([
  [[{ reviewId: 6 }], true],
  [[{ reviewId: 7 }], false],
])("runs again until the pull request's events say who dismissed the review: %j", async (dismissals, expected) => {
  expect(await runsAgain(DISMISSAL, "pulls", "events", [1], { dismissals })).toBe(expected);
});
