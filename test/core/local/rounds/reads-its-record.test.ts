import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { limitsOf } from "../../../../core/local/rounds/rules/limits.js";
import { readRecord } from "../../../../core/local/rounds/rules/record.js";
import { reportOf } from "../../../../core/local/rounds/rules/report.js";
import { reportMarkdown } from "../../../../core/local/rounds/rules/report-text.js";
import { spanOfDay } from "../../../../core/local/rounds/rules/spans.js";
import { directionOf, versionIn } from "../../../../core/local/rounds/rules/versions.js";
import { settingsOf } from "../../../../core/policy/settings.js";

const TEXT = readFileSync(new URL("../../../fixtures/round-v1/0001.jsonl", import.meta.url), "utf8");
const { events } = readRecord("r", TEXT);
const MINUTE = 60_000;
const at = (time) => Date.parse(`2026-03-31T${time}Z`);
const between = (from, to) => reportOf([events], { day: null, from: at(from), to: at(to) }, limitsOf(settingsOf({})));

it("reports on a record of the first format", () => {
  const report = between("00:00", "23:00");
  expect(report).toMatchObject({
    rounds: [{ round: 1, pulls: [12], unfinished: ["8"], idle_ms: 55 * MINUTE }],
    batches: [{ ms: 91_000 }, { ms: 20_000 }],
    missed: [{ item: "8", seat: "claude" }],
    tellings: [{ to: "lead" }],
    failed_steps: [{ step: "review" }],
    rollbacks: [{ from: "1.1.0", to: "1.0.0", outcome: "done" }],
    checks: [
      { name: "light-check", held_ms: 11.5 * MINUTE, refusals: 1, findings: 1 },
      { name: "review", held_ms: 4 * MINUTE, refusals: 1, findings: 1 },
    ],
  });
});

it("writes timings and rollbacks as Markdown, with users' text as code", () => {
  const markdown = reportMarkdown(between("00:00", "23:00"));
  expect(markdown).toContain("`acknowledgement` `7 by claude` took 30 s, within its budget of 2 min");
  expect(markdown).toContain("`light-check` `claude` took 90 s, **over** its budget of 60 s");
  expect(markdown).toContain("from `1.1.0` to `1.0.0`, done: `slow for @everyone`");
});

it("reads a record of the second format, and leads its report with what shipped", () => {
  const text = readFileSync(new URL("../../../fixtures/round-v2/0001.jsonl", import.meta.url), "utf8");
  const day = { day: null, from: at("00:00"), to: at("23:00") };
  const report = reportOf([readRecord("r", text).events], day, limitsOf(settingsOf({})));
  expect(report.shipped).toEqual([{ round: 1, pulls: [12], items: [{ id: "7", text: "Add search", seat: "claude" }] }]);
  expect(reportMarkdown(report)).toMatch(/^## Round report\s+\S* ?\W*Shipped[^#]*Item `7` by `claude`: `Add search`/);
});

it("gives a stretch of time only its own share", () => {
  expect(between("09:15", "09:25")).toMatchObject({
    rounds: [{ idle_ms: 10 * MINUTE }],
    rollbacks: [],
    checks: [{ name: "light-check", held_ms: 5 * MINUTE, refusals: 0, findings: 0 }],
  });
  expect(between("10:30", "12:00")).toMatchObject({ rounds: [], rollbacks: [{ to: "1.0.0" }] });
});

it("keeps every whole line, wherever a kill cuts the file", () => {
  fc.assert(
    fc.property(fc.nat(TEXT.length), (length) => {
      const reading = readRecord("r", TEXT.slice(0, length));
      const kept = TEXT.slice(0, TEXT.lastIndexOf("\n", length) + 1);
      expect(reading).toEqual({ whole: kept, events: events.slice(0, kept.split("\n").length - 1) });
    }),
    { seed: 1, examples: [[TEXT.indexOf("\n")], [0]] },
  );
});

it("reads CRLF and empty lines", () => {
  expect(readRecord("r", TEXT.replaceAll("\n", "\r\n\r\n")).events).toEqual(events);
});

it("refuses a damaged line", () => {
  expect(() => readRecord("r", TEXT.replace('"blocking"', '"grave"'))).toThrow("r, line 18, is damaged");
});

it("refuses a line from a newer release", () => {
  expect(() => readRecord("r", `${TEXT}{"v":3}\n`)).toThrow("is from a newer Teamgate");
});

it.each(["2026-02-30", "31/03/2026", "2026-3-1", ""])("does not take %j for a day", (day) => {
  expect(spanOfDay(day)).toBeNull();
});

it.each([
  ["node20 acme v1.10.0 (linux)", "1.9.0", "back"],
  ["2.0.0-rc.1\n", "2.0.0", "forward"],
  ["2.0.0", "2.0.0-rc.1", "back"],
  ["1.0.0+build.5", "v1.0.0", "same"],
  ["", "0.0.1", "forward"],
])("from %j, %s is %s", (printed, wanted, direction) => {
  expect(directionOf(versionIn(printed), wanted)).toBe(direction);
});
