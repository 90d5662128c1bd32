import { execa } from "execa";
import { expect, it } from "vitest";

it("shows each gate refusing a merge, and then letting it through", async () => {
  const { stdout } = await execa("tsx", ["test/demo/demo.ts"], { preferLocal: true });
  expect(
    stdout.match(/Merge #\d: (merged|refused.*teamgate\/[\w-]+)/g).map((line) => line.replace(/\. .*"/, " by ")),
  ).toEqual([
    "Merge #1: refused by teamgate/signatures",
    "Merge #1: merged",
    "Merge #2: refused by teamgate/red-marker",
    "Merge #4: merged",
    "Merge #2: refused by teamgate/review",
    "Merge #2: merged",
  ]);
  expect(stdout).not.toContain("session_demo");
});
