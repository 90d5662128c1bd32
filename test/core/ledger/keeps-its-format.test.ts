import { readdirSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { plain } from "../../../core/base/text.js";
import { raisingEvent } from "../../../core/gates/red-marker/rules/markers.js";
import { appended, eventsIn, lineOf, readLines, UnreadableLedger } from "../../../core/ledger/events.js";
import { checkpointOf, foldMarkers } from "../../../core/ledger/marker-log.js";
import { threadOf, threadPath } from "../../../core/ledger/paths.js";
import { foldThread } from "../../../core/ledger/thread-record.js";
import { TEAMGATE } from "../../../core/policy/actor.js";
import { eventText } from "../../../core/queries/event-text.js";

const SEEDED = { seed: 3, numRuns: 200 };
const HEADER = { v: 1, at: "2020-01-01T00:00:00Z", actor: TEAMGATE, commit: null, source: "test" };

// Users' repositories hold ledgers like this one for good. Never edit it: add another for a new format.
const FOLDER = new URL("../../fixtures/ledger-v1/", import.meta.url);
const textAt = (path) => readFileSync(new URL(path, FOLDER), "utf8");
const eventsAt = (path) => eventsIn(path, textAt(path));
const all = readdirSync(FOLDER, { recursive: true })
  .filter((path) => path.endsWith(".jsonl"))
  .flatMap(eventsAt);

describe("a ledger in the first format", () => {
  it("opens with all 18 types of event", () => {
    expect(new Set(all.map(({ type }) => type)).size).toBe(18);
  });

  it("has a description for every event", () => {
    for (const event of all) expect(plain(eventText(event))).not.toMatch(/undefined|^$/);
  });

  it("keeps its open markers", () => {
    expect(foldMarkers(eventsAt("markers/0001.jsonl"))).toMatchObject({
      last: 2,
      open: [
        { id: "R1", branch: "main", failures: 2, issue: 3, claimed_by: { seats: ["claude"] }, fixes: [{ pull: 2 }] },
      ],
    });
  });

  it("keeps its reviews", () => {
    const { reviews } = foldThread(eventsAt(threadPath(1)));
    expect(reviews).toMatchObject([{ actor: { seats: ["codex-reviewer"], lab: "openai" } }]);
  });

  it("keeps each finding's history", () => {
    const { findings } = foldThread(eventsAt(threadPath(1)));
    expect(findings.map(({ raised, acts }) => [raised.finding, ...acts.map(({ type }) => type)])).toEqual([
      ["F1", "finding.closed", "finding.reopened"],
      ["F2", "finding.declined", "finding.accepted"],
      ["F3"],
    ]);
  });

  it("reads the same with CRLF, empty lines and no final newline", () => {
    const saved = `\n${textAt(threadPath(1)).replaceAll("\n", "\r\n\r\n").trimEnd()}`;
    expect(eventsIn("saved", appended(saved, [lineOf(all[0])]))).toEqual([...eventsAt(threadPath(1)), all[0]]);
  });
});

describe("a line", () => {
  it("holds any text, and stays one line", () => {
    const holds = (reason) => {
      const event = { ...HEADER, type: "marker.cleared", marker: "R1", how: "command", reason: `${reason}\n\u2028` };
      expect(eventsIn("file", appended("", [lineOf(event)]))).toEqual([event]);
    };
    fc.assert(fc.property(fc.string({ unit: "binary" }), holds), SEEDED);
  });

  it("is never skipped when it is cut, lacks a field or has one more", () => {
    const isNamed = (event, at) => {
      const line = lineOf(event);
      const key = Object.keys(event)[at % Object.keys(event).length];
      const lacking = JSON.stringify({ ...event, [key]: undefined });
      for (const bad of [line.slice(0, 1 + (at % (line.length - 1))), lacking, JSON.stringify({ ...event, more: 1 })])
        expect(() => eventsIn("a.jsonl", `${line}\n\n${bad}\n`)).toThrow("a.jsonl, line 3, is damaged");
    };
    fc.assert(fc.property(fc.constantFrom(...all), fc.nat(), isNamed), SEEDED);
  });

  it("is reported as unreadable if it holds JSON that is not an event", () => {
    const isRefused = (json) => void expect(() => eventsIn("file", json)).toThrow(UnreadableLedger);
    fc.assert(fc.property(fc.json(), isRefused), SEEDED);
  });

  it("is classed as damaged or from a newer release", () => {
    expect(readLines(`${"[".repeat(100_000)}\n{"v":3}`).map(({ kind }) => kind)).toEqual(["damaged", "newer"]);
  });
});

describe("the fold of markers", () => {
  const step = fc.record({
    act: fc.constantFrom("fail", "fail", "claim", "clear"),
    branch: fc.constantFrom("main", "topic"),
    suite: fc.constantFrom("CI", "ci", "lint"),
    number: fc.integer({ min: 1, max: 8 }),
  });
  const historyOf = (steps) => {
    const events = [];
    for (const [index, { act, branch, suite, number }] of steps.entries()) {
      const [header, log] = [{ ...HEADER, source: `step ${index}` }, foldMarkers(events)];
      const ending =
        act === "claim" ? { type: "marker.claimed" } : { type: "marker.cleared", how: "command", reason: "" };
      if (act === "fail") events.push(raisingEvent({ branch, suite, reason: "", url: null }, log, header, true));
      else if (log.open.some(({ id }) => id === `R${number}`))
        events.push({ ...header, marker: `R${number}`, ...ending });
    }
    return events;
  };
  const histories = fc.array(step, { maxLength: 40, size: "max" }).map(historyOf);

  const idsOf = (events, type) => events.filter((event) => event.type === type).map(({ marker }) => marker);

  it("keeps one open marker for each branch and suite", () => {
    const holds = (events) => {
      const { open } = foldMarkers(events);
      expect(new Set(open.map(({ branch, suite }) => `${branch} ${suite.toLowerCase()}`)).size).toBe(open.length);
    };
    fc.assert(fc.property(histories, holds), SEEDED);
  });

  it("never gives a number twice", () => {
    const holds = (events) => {
      const raised = idsOf(events, "marker.raised");
      expect(raised).toEqual(raised.map((_, index) => `R${index + 1}`));
    };
    fc.assert(fc.property(histories, holds), SEEDED);
  });

  it("keeps a marker open until it is cleared", () => {
    const holds = (events) => {
      const cleared = idsOf(events, "marker.cleared");
      const uncleared = idsOf(events, "marker.raised").filter((id) => !cleared.includes(id));
      expect(foldMarkers(events).open.map(({ id }) => id)).toEqual(uncleared);
    };
    fc.assert(fc.property(histories, holds), SEEDED);
  });

  it("is the same wherever a segment ends", () => {
    const holds = (events, cut) => {
      const [checkpoint] = eventsIn("file", lineOf(checkpointOf(foldMarkers(events.slice(0, cut)), HEADER)));
      expect(foldMarkers([checkpoint, ...events.slice(cut)])).toEqual(foldMarkers(events));
    };
    fc.assert(fc.property(histories, fc.nat(40), holds), SEEDED);
  });
});

it("files a million threads in folders of at most 100 entries", () => {
  const fits = (number) => {
    expect(threadOf(threadPath(number))).toBe(number);
    expect(threadPath(number)).toMatch(/^threads\/\d{1,2}\/\d{1,2}\/\d+\.jsonl$/);
    expect(threadPath(number + 100).split("/", 3)).not.toEqual(threadPath(number).split("/", 3));
  };
  fc.assert(fc.property(fc.integer({ min: 1, max: 999_999 }), fits), SEEDED);
});
