import { expect, it } from "vitest";
import { signedCommit } from "../support/team.js";
import { REVIEW, throughBoth } from "../support/world.js";

const settings = "policies: { closures: lasting }";
const reviewOf = (sha, ...findings) => `/teamgate review ${sha}\n\`\`\`json\n${JSON.stringify(findings)}\n\`\`\``;
const blockers = (pr) => pr.result(REVIEW).title.match(/F\d+/g) ?? [];
const push = (pr, files) => pr.push({ message: signedCommit("Go on"), files });

throughBoth("under closures: lasting", (start) => {
  it("a closure holds until a push changes the finding's file or its fix", async () => {
    const world = await start({ settings });
    const pr = await world.open({ files: { "a.ts": "1\n", "b.ts": "1\n" } });
    const afterPush = async (files) => {
      push(pr, files);
      await world.settle();
      return blockers(pr);
    };
    const found = [{ title: "In a", path: "a.ts" }, { title: "In b", path: "b.ts" }, { title: "Anywhere" }];
    await world.say(pr, "gemini", reviewOf(pr.head, ...found));
    push(pr, { "fix.ts": "1\n" });
    await world.say(pr, "gemini", `/teamgate close all ${pr.head} fixed`);

    world.repo.commit("main");
    pr.rebase();
    expect(await afterPush({ "CHANGELOG.md": "A line\n" })).toEqual([]);
    expect(pr.result(REVIEW).state).toBe("success");
    expect(await afterPush({ "a.ts": "2\n" })).toEqual(["F1", "F3"]);
    expect(await afterPush({ "fix.ts": null })).toEqual(["F1", "F2", "F3"]);
  });

  it("the finder's clean review or approval closes its findings, but only of a later change", async () => {
    const world = await start({ settings });
    const pr = await world.open();
    const first = pr.head;
    pr.comment("maintainer", "/teamgate finding Drops a row");
    await world.say(pr, "gemini", reviewOf(first, { title: "Leaks a handle" }));
    pr.approve("maintainer");
    await world.say(pr, "gemini", reviewOf(first));
    expect(blockers(pr)).toEqual(["F1", "F2"]);

    push(pr, { "fix.ts": "1\n" });
    await world.say(pr, "gemini", `/teamgate review ${first}`);
    expect(blockers(pr)).toEqual(["F1", "F2"]);
    await world.say(pr, "gemini", reviewOf(pr.head));
    expect(blockers(pr)).toEqual(["F1"]);
    pr.approve("maintainer");
    await world.settle();
    expect(pr.merge().merged).toBe(true);
  });

  it("a bare review does not close what its finder has just reported again", async () => {
    const world = await start({ settings });
    const pr = await world.open();
    await world.say(pr, "gemini", "/teamgate finding Drops a row");
    push(pr, { "fix.ts": "1\n" });
    await world.say(pr, "gemini", `/teamgate finding Drops a row\n/teamgate review ${pr.head}`);
    expect(blockers(pr)).toEqual(["F1"]);
  });
});
