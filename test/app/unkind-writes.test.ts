import { expect, it } from "vitest";
import { openWorld, RED_MARKER, REVIEW } from "../support/world.js";

it("posts a result without its annotations when GitHub refuses them", async () => {
  const world = await openWorld("App");
  const pr = await world.open({ files: { "a.ts": "one\n" } });
  world.github.faults.refuseAnnotations();
  const findings = JSON.stringify([{ severity: "blocking", title: "Drops a row", path: "a.ts", line: 1 }]);
  await world.say(pr, "gemini", `/teamgate review ${pr.head}\n\`\`\`json\n${findings}\n\`\`\``);

  expect(world.github.calls.list.filter(({ status }) => status === 422)).toHaveLength(1);
  expect(pr.result(REVIEW)).toMatchObject({ state: "failure", annotations: [] });
});

it("blocks again when a pass that timed out lands on a newer red status", async () => {
  const world = await openWorld("App", { settings: "suites: [CI]" });
  const slow = world.github.faults.late("/statuses/");
  const pr = await world.open();
  world.repo.runWorkflow({ conclusion: "failure" });
  await world.settle();
  slow.land();
  expect(pr.result(RED_MARKER).state).toBe("success");

  await world.settle();
  expect(pr.result(RED_MARKER).state).toBe("failure");
});
