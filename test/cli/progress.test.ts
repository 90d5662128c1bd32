import { expect, it, onTestFinished, vi } from "vitest";
import { reportProgress, withProgress } from "../../local-gates/cli/progress.js";
import { expectExit } from "../support/cli.js";
import { fakeApi } from "../support/fake-api.js";
import { tempDir } from "../support/git-repo.js";
import { launch, until } from "../support/local-checks.js";

it.each([
  ["a long run on a terminal", true, 2500, "|teamgate log: 1 s, 7 calls|teamgate log: 2 s, 7 calls|"],
  ["a quick run", true, 900, ""],
  ["a pipe", false, 2500, ""],
])("shows progress, and clears it even after a failure, or not at all: %s", async (_, isTTY, ms, expected) => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  let shown = "";
  const write = (text) => {
    shown += text.replace("\r\x1b[K", "|");
  };
  const work = async () => {
    reportProgress("7 calls");
    vi.advanceTimersByTime(ms);
    throw new Error("failed");
  };
  await expect(withProgress("log", { isTTY, write }, work)).rejects.toThrow("failed");
  vi.advanceTimersByTime(5000);
  expect(shown).toBe(expected);
});

it("shows it from the built CLI while GitHub is slow", async () => {
  const { github } = await fakeApi();
  const held = github.faults.hold(/repos\/acme\/web/);
  const log = launch(["log", "--repo", "acme/web"], tempDir(), {
    GITHUB_API_URL: github.url,
    NODE_OPTIONS: "--import data:text/javascript,process.stderr.isTTY=true",
  });
  await until(() => log.seen.stderr.includes("teamgate log: 1 s"));
  held.release();
  expectExit(await log.ended, "log.printed");
});
