import { expect, it } from "vitest";
import { openWorld, REVIEW } from "../support/world.js";

const OVERRIDE = "\u202E";

it("shows no right-to-left override that a user typed", async () => {
  const world = await openWorld("App");
  const pr = await world.open({ head: `fix-${OVERRIDE}gnp.ts`, title: `Fix ${OVERRIDE}it` });
  await world.say(pr, "maintainer", `/teamgate red main Broken ${OVERRIDE}dexif`);
  await world.say(pr, "maintainer", `/teamgate finding blocking Lost ${OVERRIDE}egap\n/teamgate ${OVERRIDE}what`);
  const page = await (await fetch(`${world.runner.url}/status/acme/web`)).text();
  expect(page).toContain("dexif");
  const written = [...pr.comments.filter(({ by }) => by !== "maintainer"), ...world.repo.issues].map(
    ({ body }) => body,
  );
  for (const shown of [page, world.explanation(pr, REVIEW), ...written]) expect(shown).not.toContain(OVERRIDE);
});
