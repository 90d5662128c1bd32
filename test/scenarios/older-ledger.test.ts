import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { threadPath } from "../../core/ledger/paths.js";
import { REVIEW, throughBoth } from "../support/world.js";

const LEDGER = "teamgate/ledger";
const PATH = threadPath(1);
const STORED = readFileSync(new URL(`../fixtures/ledger-v1/${PATH}`, import.meta.url), "utf8");

throughBoth("a ledger in format 1", (start) => {
  it("keeps its lines as they are, gains lines in format 2, and is read as one", async () => {
    const world = await start();
    const pr = await world.open();
    world.repo.commit(LEDGER, { from: null, files: { [PATH]: STORED }, by: "maintainer" });
    await world.say(pr, "gemini", "/teamgate finding blocking A new fault");

    const text = world.repo.read(LEDGER, PATH);
    expect(text.slice(0, STORED.length)).toBe(STORED);
    expect(JSON.parse(text.slice(STORED.length))).toMatchObject({ v: 2, type: "finding.raised", finding: "F4" });
    expect(pr.result(REVIEW).title).toMatch(/F1.*F4/);
  });
});
