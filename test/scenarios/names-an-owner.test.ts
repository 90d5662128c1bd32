import { expect, it } from "vitest";
import { openWorld, RED_MARKER } from "../support/world.js";

it("tells a blocked author to ask the first listed owner who can really admit a fix", async () => {
  const settings = "suites: [CI]\nowners: [agents, maintainer]\nlogins: { claude: agents }";
  const world = await openWorld("App", { settings });
  const pr = await world.open();
  world.repo.runWorkflow({ conclusion: "failure" });
  await world.settle();
  expect(pr.result(RED_MARKER).title).toContain("ask maintainer to comment /teamgate fix R1");
});
