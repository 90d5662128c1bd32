import { execa } from "execa";
import { expect, it } from "vitest";

it("merges an agent's unmodified commit, and then shows each gate refusing a merge and letting it through", async () => {
  const { stdout } = await execa("tsx", ["test/demo/demo.ts"], { preferLocal: true });
  expect(
    stdout.match(/Merge #\d: (merged|refused.*teamgate\/[\w-]+)/g).map((line) => line.replace(/\. .*"/, " by ")),
  ).toEqual([
    "Merge #1: merged",
    "Merge #2: refused by teamgate/signatures",
    "Merge #2: merged",
    "Merge #3: refused by teamgate/review",
    "Merge #3: merged",
    "Merge #4: refused by teamgate/red-marker",
    "Merge #6: merged",
    "Merge #4: merged",
    "Merge #7: refused by teamgate/review",
    "Merge #7: merged",
  ]);
  expect(stdout.split("Merge #1")[0]).toMatch(/Co-Authored-By: Claude[\s\S]*✓ teamgate\/signatures/);
  expect(stdout).toMatch(/presses Resolve[\s\S]*resolved the thread.*but may not close it/);
  expect(stdout).not.toContain("a-private-session");
});
