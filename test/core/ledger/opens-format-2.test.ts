import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { plain } from "../../../core/base/text.js";
import { eventsIn } from "../../../core/ledger/events.js";
import { foldMarkers } from "../../../core/ledger/marker-log.js";
import * as paths from "../../../core/ledger/paths.js";
import { foldThread } from "../../../core/ledger/thread-record.js";
import { eventText } from "../../../core/queries/event-text.js";

// Users' repositories hold ledgers like this one for good. Never edit it: add another for a new format.
// The App wrote it against the fake GitHub, with segments of 14 events so that it has a checkpoint.
const FOLDER = new URL("../../fixtures/ledger-v2/", import.meta.url);
const eventsAt = (path) => eventsIn(path, readFileSync(new URL(path, FOLDER), "utf8"));
const all = readdirSync(FOLDER, { recursive: true })
  .filter((path) => path.endsWith(".jsonl"))
  .flatMap(eventsAt);

const FINDING_COMMIT = "b2f49ed60804d4a86b016fb305469e7a1e42a2f8";
const PASSED_COMMIT = "ca6331047f7ff1c391e9357c88a53a6ff7676d7e";
const FAILED_COMMIT = "ebce96094568cd3b4809fdc723c80c29f8323792";

describe("a ledger in the second format", () => {
  it("opens whole, with every type of event that the format added", () => {
    expect(all).toHaveLength(48);
    expect(all.map(({ type }) => type)).toEqual(
      expect.arrayContaining([
        "commit.blocked",
        "finding.kept",
        "issue.updated",
        "marker.moved",
        "marker.retried",
        "marker.suspected",
        "notice.posted",
        "pull.signed",
        "run.restarted",
        "suite.flaked",
      ]),
    );
  });

  it("has a description for every event", () => {
    for (const event of all) expect(plain(eventText(event))).not.toMatch(/undefined|^$/);
  });

  it("keeps its open markers, with their suspects, reverts and new branch name", () => {
    const red = {
      branch: "trunk",
      on_default: true,
      commit: FAILED_COMMIT,
      jobs: ["test"],
      merges: [{ pull: 4, base: PASSED_COMMIT, commit: FAILED_COMMIT, steps: 1, seats: ["codex"] }],
      fixes: [{ pull: 6, reverts: [4] }],
    };
    expect(foldMarkers(eventsAt(paths.segmentPath(1)))).toMatchObject({
      last: 5,
      open: [
        { ...red, id: "R2", suite: "CI", failures: 2, issue: 5, failed_at: "2026-12-26T10:43:44.000Z" },
        { ...red, id: "R4", suite: "Lint", failures: 1, issue: 8, retrying: undefined },
        { id: "R5", branch: "trunk", reason: "the release", issue: 9, freeze: { until: "2026-12-28T13:43:52.000Z" } },
      ],
    });
  });

  it("folds its first segment to the checkpoint that starts the second, with a re-run still awaited", () => {
    const [{ open, last, seen }] = eventsAt(paths.segmentPath(1));
    expect(foldMarkers(eventsAt(paths.segmentPath(0)))).toEqual({ open, last, seen });
    expect(open[1].retrying).toMatchObject([{ run: 1140, attempt: 1, commit: FAILED_COMMIT }]);
    expect(seen).toEqual([
      "run:1075:1:main",
      "run:1106:1:main",
      "run:1106:2:main",
      "comment:1132:1",
      "run:1140:1:main",
    ]);
  });

  it("keeps a signing, a bot's review, and the findings from GitHub's own reviews", () => {
    const authors = { seats: ["codex"], labs: ["openai"] };
    expect(foldThread(eventsAt(paths.threadPath(1)))).toMatchObject({
      signings: [{ actor: { seats: ["codex"] }, commits: [FINDING_COMMIT], body: true }],
      reviews: [{ actor: { as: "bot", login: "coderabbitai[bot]" }, commit: FINDING_COMMIT }],
      findings: [
        {
          raised: { finding: "F1", actor: { login: "alice" }, authors },
          acts: [],
          refusedClosure: { actor: { login: "agents" }, reason: "dismissed the review" },
        },
        { raised: { finding: "F2", actor: { as: "bot" }, authors }, acts: [{ type: "finding.declined" }] },
      ],
    });
  });

  it("keeps where each inherited finding came from", () => {
    const { findings } = foldThread(eventsAt(paths.threadPath(2)));
    expect(findings.map(({ raised }) => raised.origin)).toEqual(["1:F1", "1:F2"]);
  });

  it.each([
    [paths.BLOCKED_COMMITS_PATH, { commit: FINDING_COMMIT, pull: 1 }],
    [paths.ISSUES_PATH, { topic: "the watched suite nightly on main", issue: 3, open: true }],
    [paths.commitPath(PASSED_COMMIT), { type: "run.restarted", run: 1075, attempt: 1 }],
    [paths.flakesPath(new Date("2026-12-26")), { suite: "CI", branch: "main", jobs: ["test"] }],
    [paths.threadPath(8), { topics: ["unclaimed:R4"], done: true }],
  ])("keeps the last event of %s", (path, event) => {
    expect(eventsAt(path).at(-1)).toMatchObject(event);
  });
});
