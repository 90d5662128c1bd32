import { describe, expect, it } from "vitest";
import { readComment } from "../../../core/commands/read-comment.js";

const SHA = "a".repeat(40);
const isRefused = (text) => "why" in readComment(`/teamgate review ${SHA}${text}`)[0].command.args;

describe("a review without a list", () => {
  it.each([
    " changes requested",
    "\r\n\r\n## Blocking\r\n1. SQL injection",
    "\n- [P1] The last page is dropped",
    "\n**P0** Data loss",
    "\nDO NOT MERGE",
    "\nPlease don’t merge this yet",
    "\nNo tests, so this is blocking",
    "\nNo blocking issues in a.ts. One blocker in b.ts.",
    "\nBlocking: no test covers it",
    "\nVerdict: REQUEST_CHANGES",
    "\n```text\n[P2] Slow\n```",
  ])("is refused for %j", (text) => expect(isRefused(text)).toBe(true));

  it.each([
    "",
    " Looks good.",
    "\nNo blocking issues",
    "\nI didn't find any blocking issues.",
    "\nOne non-blocking nit.",
    "\nNothing is blocking.",
    "\n**Blocking issues:** none",
    "\n## Blocking\n\nNone.",
    "\nNo [P0] or [P1] findings.",
    "\nNo changes requested.",
    "\n\n> Do not merge\n\nThat is fixed.",
    "\n/teamgate close F1 the blocking bug is gone",
    "\nOne is blocking:\n/teamgate finding Wrong",
    "\nThe blocking one is fixed.\n```yaml\n[]\n```",
  ])("counts with %j", (text) => expect(isRefused(text)).toBe(false));
});

describe("a mail reply", () => {
  const commandsIn = (between) =>
    readComment(`/teamgate claim R1\n\n${between}\n\n/teamgate recheck`).map(({ command }) => command.name);

  it.each([
    "________________________________\r\nFrom: A <a@example.com>\r\nSent: Tuesday",
    "*From:* A ***@***.***>\n*Sent:* Tuesday",
    "Von: A <a@example.com>\nGesendet: Dienstag",
    "-----Original Message-----",
    "---------- Forwarded message ---------",
    "On Tue, 3 Mar 2026 at 10:15, A <a@example.com>\nwrote:",
    "Am 03.03.2026 um 10:15 schrieb A <a@example.com>:",
  ])("ends at %j", (header) => expect(commandsIn(header)).toEqual(["claim"]));

  it.each([
    "On Tue, 3 Mar 2026 at 10:15, A <a@example.com> wrote:\n> /teamgate clear R1 a flake",
    "________________________________",
    "From: the log, it is a flake",
    "On reflection, this is what I wrote:",
    "```\nFrom: A <a@example.com>\nDate: Tuesday\n```",
    "Thank you,\n-- \nA",
  ])("goes on after %j", (text) => expect(commandsIn(text)).toEqual(["claim", "recheck"]));
});
