import { expect, it } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { adopted } from "../support/adoption.js";
import { CLAUDE, CODEX, codex, RABBIT, rabbit } from "../support/bot-samples.js";

it("doctor names the bots that reviewed recently and are not listed", async () => {
  const scene = await adopted({ files: { ".github/teamgate.yml": "reviewers: [codex]" } });
  const pr = scene.repo.openPull({ head: "work" });
  pr.review(RABBIT, "COMMENTED", rabbit.review(0));
  pr.review(CODEX, "COMMENTED", codex.review);
  pr.review(CLAUDE, "COMMENTED", "");
  const { checks } = await scene.report(doctor, { app: "teamgate" });
  expect(checks.filter(({ message }) => message.includes("reviewed recent"))).toMatchObject([
    { state: "warning", repair: expect.stringContaining("add coderabbit to reviewers") },
  ]);
});
