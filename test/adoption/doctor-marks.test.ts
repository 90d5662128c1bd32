import { expect, it } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { adopted } from "../support/adoption.js";

async function findingsUnder(settings) {
  const scene = await adopted({ files: { ".github/teamgate.yml": settings } });
  const { checks } = await scene.report(doctor, { app: "teamgate" });
  return checks.filter(({ check, state }) => state !== "ok" && ["owner-account", "squash"].includes(check));
}

it("advises shared under attribution: any, and accepts GitHub's default squash message", async () => {
  expect(await findingsUnder("attribution: any")).toMatchObject([
    { state: "warning", repair: expect.stringContaining("under shared") },
  ]);
});

it("stops advising shared once an account is listed", async () => {
  expect(await findingsUnder("attribution: any\nshared: [agents]")).toEqual([]);
});
