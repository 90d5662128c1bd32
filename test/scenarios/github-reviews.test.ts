import { expect, it } from "vitest";
import { signedCommit, signedText } from "../support/team.js";
import { REVIEW, replies, throughBoth } from "../support/world.js";

const repo = { collaborators: { maintainer: "admin", agents: "write", alice: "write", bob: "write" } };
const stateOf = (pr) => pr.result(REVIEW).state;
const listed = (pr) => pr.comments.find(({ body }) => body.startsWith("<!-- teamgate:findings"))?.body;
const raised = (world) => world.events().filter(({ type }) => type === "finding.raised");
const place = { path: "src/feature-1.ts", line: 1 };

throughBoth("Request changes", (start) => {
  it("blocks through pushes and others' approvals, until that person approves", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    const review = pr.requestChanges("alice", "Deletes user data", [{ ...place, body: "This drops the table" }]);
    await world.settle();
    expect(listed(pr)).toMatch(/Deletes user data.*found by `alice`[\s\S]*src\/feature-1.ts:1[\s\S]*drops the table/);
    expect(listed(pr)).toContain(`#pullrequestreview-${review.id}`);

    pr.push({ message: signedCommit("Go on") });
    pr.approve("maintainer");
    await world.settle();
    expect(pr.merge().merged).toBe(false);

    pr.approve("alice");
    await world.settle();
    expect([stateOf(pr), raised(world).length]).toEqual(["success", 1]);
  });

  it("survives an edit and an author's dismissal that come before it is seen", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    const review = pr.requestChanges("alice", "Deletes user data");
    review.edit(signedText("All fine", "gemini"), "agents");
    review.dismiss("agents");
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
    expect(listed(pr)).toMatch(/found by `alice`.*agents.*dismissed the review.*may not close it/);
  });

  it("is closed by a dismissal only from someone who may close it", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    const [first, second] = [pr.requestChanges("alice", "One"), pr.requestChanges("alice", "Two")];
    await world.settle();
    first.dismiss("maintainer");
    second.dismiss("bob");
    await world.settle();
    expect(pr.result(REVIEW).title).toContain("1 blocking finding open (F2)");
  });

  it("is not closed by the dismissal of an owner who is the author", async () => {
    const world = await start({ repo });
    const commits = [{ message: "Work", files: { "a.ts": "1\n" } }];
    const pr = await world.open({ by: "maintainer", body: "A change", commits });
    pr.requestChanges("alice", "Wrong").dismiss("maintainer");
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
  });

  it("is not closed by the buttons of an account that agents share", async () => {
    const world = await start({ repo, settings: "shared: [maintainer]" });
    const pr = await world.open();
    const review = pr.requestChanges("maintainer", "Wrong");
    await world.settle();
    pr.approve("maintainer");
    review.dismiss("maintainer");
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
    await world.say(pr, "maintainer", `/teamgate close F1 ${pr.head} it is right\n\nOwner: maintainer`);
    expect(stateOf(pr)).toBe("success");
  });

  it("is raised after an upgrade only if it still stands and came with write access", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    pr.requestChanges("alice", "Approved since");
    pr.approve("alice").dismiss("agents");
    pr.requestChanges("alice", "Dismissed by an owner").dismiss("maintainer");
    pr.requestChanges("stranger", "From outside");
    pr.requestChanges("bob", "Standing");
    world.github.outbox.take();
    pr.push({ message: signedCommit("Go on") });
    await world.settle();
    expect(raised(world).map(({ claim }) => claim.title)).toEqual(["Changes requested: Standing"]);
  });

  it("follows the branch into its next pull request, where that person's approval closes it", async () => {
    const world = await start({ repo });
    const first = await world.open();
    first.requestChanges("alice", "Wrong");
    first.close();
    await world.settle();
    const second = await world.open({ head: first.branch, commits: [] });
    expect(stateOf(second)).toBe("failure");
    second.approve("alice");
    await world.settle();
    expect(stateOf(second)).toBe("success");
  });

  it("is not covered by an earlier waiver that is read at the same time", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    pr.comment("maintainer", `/teamgate waive review ${pr.head} we ship today`);
    pr.requestChanges("alice", "Wrong");
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
  });
});

throughBoth("commands in a review", (start) => {
  it("record a finding, once, and get a reply otherwise", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    const thread = pr.inline("alice", { ...place, body: "Hm" });
    await world.settle();
    thread.comment.edit("/teamgate finding Drops a row");
    await world.settle();
    expect(raised(world)).toMatchObject([{ actor: { login: "alice" }, claim: { title: "Drops a row", ...place } }]);

    thread.comment.edit("See below.\n\n/teamgate finding Drops a row");
    thread.reply("maintainer", `/teamgate close F1 ${pr.head} fine`);
    thread.reply("stranger", "/teamgate finding From outside");
    pr.review("bob", "COMMENTED", "/teamgate finding Leaks a handle\n/teamgate recheck");
    await world.settle();
    await world.say(pr, "bob", "/teamgate recheck");
    expect(pr.result(REVIEW).title).toContain("2 blocking findings open (F1, F2)");
    expect(replies(pr)).toEqual([
      expect.stringMatching(/#discussion_r[\s\S]*Conversation tab/),
      expect.stringMatching(/line 2.*#pullrequestreview-[\s\S]*Conversation tab/),
    ]);
  });

  it("make the gate wait for a list of findings to be sent again", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    pr.review("alice", "COMMENTED", `/teamgate review ${pr.head}\n\`\`\`yaml\n- title: Wrong\n\`\`\``);
    await world.settle();
    expect(pr.result(REVIEW).title).toMatch(/Waiting for alice.*to resend/);
  });
});

throughBoth("an opener without write access", (start) => {
  it("has the deadline if a seat signed the work", async () => {
    const world = await start({ repo });
    const pr = await world.open({ by: "stranger" });
    await world.say(pr, "alice", "/teamgate finding Wrong");
    expect(listed(pr)).toContain("The author has until");
  });

  it.each(["stranger", "Copilot[bot]"])("has no deadline and can decline: %s", async (by) => {
    const world = await start({ repo });
    const pr = await world.open({ by, body: "A change", commits: [{ message: "Work", files: { "a.ts": "1\n" } }] });
    await world.say(pr, "alice", "/teamgate finding Wrong");
    world.github.clock.advance(3_600_000);
    await world.say(pr, "passer-by", "/teamgate decline F1 not mine");
    expect(listed(pr)).toContain("with no deadline");
    await world.say(pr, by, "/teamgate decline F1 it is right\n/teamgate close F1 so there");
    expect(pr.result(REVIEW).title).toContain("(F1): the author declined");
  });
});

throughBoth("prose", (start) => {
  it("that rejects is no clean review, and the reply and the check show the format", async () => {
    const world = await start({ settings: "policies: { review-count: 1 }" });
    const pr = await world.open();
    expect(world.explanation(pr, REVIEW)).toContain("- title: <what is wrong>");
    await world.say(pr, "gemini", `/teamgate review ${pr.head}\n\n## Blocking\n1. The last page is dropped`);
    expect(pr.merge().merged).toBe(false);
    expect(replies(pr)).toEqual([expect.stringMatching(/"Blocking"[\s\S]*- title:[\s\S]*\n\[\]\n/)]);
    await world.say(pr, "gemini", `/teamgate review ${pr.head}\nNo blocking issues`);
    expect(stateOf(pr)).toBe("success");
  });

  it("is never clean under review-clean: explicit, unlike an empty list or a bare command", async () => {
    const world = await start({ settings: "policies: { review-count: 2, review-clean: explicit }" });
    const pr = await world.open();
    await world.say(pr, "gemini", `/teamgate review ${pr.head}`);
    await world.say(pr, "codex", `/teamgate review ${pr.head} Looks good.`);
    expect(pr.result(REVIEW).title).toMatch(/Waiting for codex.*to resend/);
    await world.say(pr, "codex", `/teamgate review ${pr.head} Looks good.\n\`\`\`yaml\n[]\n\`\`\``);
    expect(stateOf(pr)).toBe("success");
  });

  it("that a mail client appended holds no command and no signature", async () => {
    const world = await start();
    const pr = await world.open();
    await world.say(pr, "gemini", "/teamgate finding Wrong");
    const quoted = `\n\n${"_".repeat(32)}\nFrom: A <a@example.com>\nSent: Tuesday\nSubject: Re: A change\n\n`;
    await world.say(pr, "maintainer", `No, this one is real.${quoted}/teamgate accept F1 only a flake`);
    expect(stateOf(pr)).toBe("failure");
    await world.say(pr, "maintainer", `/teamgate accept F1 fine${quoted}${signedText("Please", "claude")}`);
    expect(stateOf(pr)).toBe("success");
  });
});

throughBoth("reviews that cannot be read", (start) => {
  it("leave the gate undecided, also after a waiver", async () => {
    const world = await start({ repo });
    const pr = await world.open();
    await world.say(pr, "maintainer", `/teamgate waive review ${pr.head} we ship today`);
    world.github.faults.fail(/^GET .*\/reviews/, { status: 403, times: Infinity });
    pr.requestChanges("alice", "Wrong");
    await world.settle();
    expect(pr.result(REVIEW).title).toMatch(/^Undecided/);
  });
});
