import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { gatedRepo } from "../support/local-checks.js";
import { ROUND_GATES, roundIn } from "../support/round.js";
import { TEAM_FILE } from "../support/team.js";

it("keeps a round's closure until the finding's file changes, under closures: lasting", async () => {
  const repo = gatedRepo(ROUND_GATES, { ".github/team.yaml": TEAM_FILE }, { policies: { closures: "lasting" } });
  const { run, build, env } = roundIn(repo.dir, repo.out);
  const integrate = (files) => {
    build("claude", files);
    return run("round.ok", "round integrate");
  };
  const found = join(repo.out, "found.yml");
  writeFileSync(found, "- { title: Drops a row, path: src/a.ts, body: Try 101 rows. }");

  await run("round.ok", "round start --branch r --seats claude --items 1");
  await integrate({ "src/a.ts": "1\n" });
  await run("review.posted", "review --as gemini --findings", found);
  await integrate({ "src/a.ts": "2\n" });
  await run("review.posted", "review --as gemini");
  await integrate({ "src/b.ts": "1\n" });
  expect((await run("findings.listed", "findings --round")).round.findings).toMatchObject([{ status: "closed" }]);

  await integrate({ "src/a.ts": "3\n" });
  expect((await repo.run(["findings", "--round"], env)).stdout).toMatch(
    /Blocking.*open again, because the change is different.*F1\s+Try 101 rows\./s,
  );
});
