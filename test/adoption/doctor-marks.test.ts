import { expect, it } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { adopted } from "../support/adoption.js";

async function findingsUnder(settings, pull) {
  const scene = await adopted({ files: { ".github/teamgate.yml": settings } });
  if (pull) scene.repo.openPull(pull);
  const { checks } = await scene.report(doctor, { app: "teamgate" });
  return checks.filter(({ check, state }) => state !== "ok" && ["owner-account", "squash"].includes(check));
}

it("advises shared under attribution: any, and accepts GitHub's default squash message", async () => {
  expect(await findingsUnder("attribution: any")).toMatchObject([
    { state: "warning", repair: expect.stringContaining("under shared") },
  ]);
});

it("gives that advice only once where it can name the account", async () => {
  const pull = { head: "work", by: "maintainer", body: "Generated with Claude Code" };
  expect(await findingsUnder("attribution: any", pull)).toMatchObject([
    { state: "problem", repair: expect.stringContaining("add maintainer to shared") },
  ]);
});

it("stops advising shared once an account is listed", async () => {
  expect(await findingsUnder("attribution: any\nshared: [agents]")).toEqual([]);
});
