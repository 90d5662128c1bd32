import { expect, it } from "vitest";
import { CLAUDE, CODEX, COPILOT, claudeCounts, codex, copilot, RABBIT, rabbit } from "../support/bot-samples.js";
import { signedCommit } from "../support/team.js";
import { openWorld, REVIEW, throughBoth } from "../support/world.js";

const PATH = "src/a.ts";
const PEOPLE = { collaborators: { maintainer: "admin", agents: "write", colleague: "write", ops: "admin" } };
const ONE_REVIEW = "\npolicies: { review-count: 1 }";
const MAJOR = rabbit.finding("Major", "The last page is dropped.");
const inline = (body, line = 1) => ({ path: PATH, line, body });

async function opened(start, settings, spec = {}) {
  const world = await start({ settings, repo: PEOPLE });
  const pr = await world.open({ files: { [PATH]: "one\ntwo\n" }, ...spec });
  const state = async () => {
    await world.settle();
    return pr.result(REVIEW).state;
  };
  let pushes = 0;
  return {
    world,
    pr,
    state,
    /** Changes line 1 unless told otherwise, which makes a thread on it outdated. */
    push: (text = `fix ${++pushes}\ntwo\n`) =>
      pr.push({ message: signedCommit("Go on", "claude"), files: { [PATH]: text } }),
    /** The Action gets no event for a resolved thread. */
    async rechecked() {
      if (world.runner.runs) pr.comment("maintainer", "/teamgate recheck");
      return state();
    },
    shown: () => pr.comments.find(({ body }) => body.startsWith("<!-- teamgate:findings")).body,
    said: () => world.explanation(pr, REVIEW),
  };
}

throughBoth("review bots", (start) => {
  it("keep a finding through an author's Resolve, edit and deletion, in one comment", async () => {
    const { pr, state, rechecked, shown } = await opened(start, "reviewers: [coderabbit]");
    const comments = [inline(MAJOR), inline(rabbit.finding("Minor", "Ask @coderabbitai review again."), 2)];
    const [thread] = pr.review(RABBIT, "COMMENTED", rabbit.review(2), { comments }).threads;
    expect(await state()).toBe("failure");
    expect(shown()).toMatch(/Blocking\s+- F1 `Major: The last page is dropped.` at `src\/a.ts:1`.*discussion_r/);
    expect(shown()).toMatch(/Advisory\s+- F2 `Minor: Ask coderabbitai review/);

    thread.resolve("agents");
    expect(await rechecked()).toBe("failure");
    expect(shown()).toMatch(/agents.*resolved the thread.*may not close it/);
    thread.comment.edit(MAJOR + rabbit.addressed, "agents");
    thread.comment.edit(`${MAJOR + rabbit.addressed}\n`);
    expect(await rechecked()).toBe("failure");
    thread.comment.delete("agents");
    expect(await rechecked()).toBe("failure");
    expect(pr.comments.filter(({ body }) => body.startsWith("<!-- teamgate:"))).toHaveLength(1);
  });

  it("let the bot mark a finding addressed, and renew that at its next review", async () => {
    const { pr, state, push } = await opened(start, "reviewers: [coderabbit]");
    const thread = pr.inline(RABBIT, inline(MAJOR));
    await state();
    push();
    const summary = pr.comment(RABBIT, rabbit.clean(pr.head));
    expect(await state(), "an incremental bot's silence").toBe("failure");
    thread.comment.edit(MAJOR + rabbit.addressed);
    expect(await state()).toBe("success");

    push();
    expect(await state()).toBe("failure");
    summary.edit(rabbit.clean(pr.head));
    expect(await state()).toBe("success");
    push("one\ntwo\n");
    summary.edit(rabbit.clean(pr.head));
    expect(await state(), "the change that it objected to").toBe("failure");
  });

  it("take a Resolve from an owner, for that change only", async () => {
    const { pr, state, push, rechecked } = await opened(start, "reviewers: [coderabbit]\nshared: [ops]");
    const thread = pr.inline(RABBIT, inline(MAJOR));
    for (const by of ["ops", "colleague", "maintainer"]) {
      thread.unresolve(by);
      thread.resolve(by);
      expect(await rechecked(), by).toBe(by === "maintainer" ? "success" : "failure");
    }
    push();
    expect(await state()).toBe("failure");
  });

  it("count only a completed review of the current change, and say what happened", async () => {
    const { pr, state, push, said } = await opened(start, `reviewers: [coderabbit]${ONE_REVIEW}`);
    const summary = pr.comment(RABBIT, `${rabbit.notice("rate limited")}\n${rabbit.clean(pr.head)}`);
    pr.comment("coderabbitai", rabbit.clean(pr.head));
    expect(await state()).toBe("pending");
    expect(said()).toMatch(/from coderabbit or codex.*coderabbit`? reached its usage limit/s);
    summary.edit(rabbit.clean(pr.head));
    expect(await state()).toBe("success");
    expect(pr.result(REVIEW).title).toContain("coderabbitai[bot] (verified)");
    push();
    expect(await state()).toBe("pending");
    expect(said()).toContain("reviewed an earlier change");
  });

  it("close an outdated finding that a review of the whole later change does not repeat", async () => {
    const { pr, state, push, shown } = await opened(start, "reviewers: [{ bot: codex, blocks: [P0, P1, p2] }]");
    const [fixed, repeated, untouched] = ["Fixed", "Repeated", "Untouched"].map((title) => codex.finding("P2", title));
    pr.review(CODEX, "COMMENTED", codex.review, { comments: [inline(fixed), inline(repeated), inline(untouched, 2)] });
    await state();
    push();
    pr.review(CODEX, "COMMENTED", codex.review, { comments: [inline(repeated)] });
    await state();
    expect(pr.result(REVIEW).title).toContain("(F2, F3, F4)");
    expect(shown()).toMatch(/Closed\s+- F1 .*did not repeat it/);
  });
});

const inApp = (settings, spec) => opened((options) => openWorld("App", options), settings, spec);

it("blocks on a listed finding, an ungraded one, and one edited before it was recorded", async () => {
  const { pr, state, shown } = await inApp("reviewers: [coderabbit]");
  const review = pr.review(RABBIT, "COMMENTED", rabbit.outside("The cache is never emptied."));
  pr.inline(RABBIT, inline("A format from the future."));
  pr.inline(RABBIT, inline(MAJOR)).comment.edit(MAJOR.replace("Major", "Minor"), "agents");
  await state();
  review.edit(rabbit.outside("Nothing much."), "agents");
  await state();
  expect(pr.result(REVIEW).title).toContain("3 blocking findings");
  expect(shown()).toContain("`Major: The cache is never emptied.` at `src/far.ts:8`");
});

it("blocks on a review whose list was edited away before it was recorded", async () => {
  const { pr, state } = await inApp("reviewers: [coderabbit]");
  pr.review(RABBIT, "COMMENTED", rabbit.outside("The cache is never emptied.")).edit(rabbit.review(0), "agents");
  expect(await state()).toBe("failure");
});

it("does not count a forged summary, an unknown format, or a review whose thread is gone", async () => {
  const { pr, state, said } = await inApp(`reviewers: [coderabbit]${ONE_REVIEW}`);
  const cases = {
    "someone else has edited": () => pr.comment(RABBIT, "Walkthrough").edit(rabbit.clean(pr.head), "agents"),
    "does not know": () => pr.review(RABBIT, "APPROVED", "All good!"),
    "more findings than can be read": () =>
      pr
        .review(RABBIT, "COMMENTED", rabbit.review(1), { comments: [inline(MAJOR)] })
        .threads[0].comment.delete("agents"),
  };
  for (const [why, act] of Object.entries(cases)) {
    act();
    expect(await state()).toBe("pending");
    expect(said()).toContain(why);
  }
});

it("takes a bot's withdrawal or own Resolve, but not one that is unnamed or that an author ordered", async () => {
  const { pr, state } = await inApp("reviewers: [coderabbit]");
  const [withdrawn, resolved, unnamed, ordered] = [1, 2, 3, 4].map(() => pr.inline(RABBIT, inline(MAJOR)));
  withdrawn.reply(RABBIT, rabbit.withdrawn);
  unnamed.reply("agents", rabbit.withdrawn);
  resolved.resolve(RABBIT);
  unnamed.resolve(RABBIT, { unnamed: true });
  await state();
  const order = pr.comment("agents", "@coderabbitai resolve");
  ordered.resolve(RABBIT);
  await state();
  order.delete();
  pr.comment("maintainer", "/teamgate recheck");
  await state();
  expect(pr.result(REVIEW).title).toContain("(F3, F4)");
});

it("lets a bot that opened the pull request raise findings, but neither close nor review", async () => {
  const { pr, state, said, world } = await inApp(`reviewers: [codex]${ONE_REVIEW}`, { by: CODEX });
  pr.comment(CODEX, codex.clean(pr.head));
  expect(await state()).toBe("pending");
  expect(said()).toContain("wrote part of this change");
  pr.inline(CODEX, inline(codex.finding("P1", "Rows are lost"))).resolve(CODEX);
  await world.say(pr, "gemini", `/teamgate review ${pr.head}`);
  expect(await state()).toBe("failure");
});

it("grades Copilot's threads from its overview, even one that was deleted", async () => {
  const { pr, state, shown } = await inApp("reviewers: [copilot]");
  const [low, high] = [1, 2].map(() => pr.inline(COPILOT, inline("The query is not escaped.")).comment);
  pr.review(COPILOT, "COMMENTED", copilot.overview("1 open issue", "Low", low.id));
  pr.review(COPILOT, "COMMENTED", copilot.overview("1 open issue", "High", high.id));
  high.delete("agents");
  await state();
  expect(shown()).toMatch(/Blocking\s+- F2 `High: Escape the query`.*Advisory\s+- F1 `Low: Escape/s);
});

it("counts Claude's check by its counts and its App, and only for another lab's work", async () => {
  const { world, pr, state } = await inApp(`reviewers: [claude]${ONE_REVIEW}`, { seat: "codex" });
  const check = (on, slug, summary) =>
    world.repo.postCheckRun({
      sha: on.head,
      name: "Claude Code Review",
      title: "Done",
      summary,
      app: { id: slug.length, slug },
    });
  check(pr, "claude", "Green, with no counts");
  check(pr, "other-ci", claudeCounts(0));
  expect(await state()).toBe("pending");
  check(pr, "claude", claudeCounts(0));
  expect(await state()).toBe("success");

  const own = await world.open({ seat: "claude" });
  check(own, "claude", claudeCounts(0));
  own.comment(CLAUDE, "**Claude finished**");
  await state();
  expect(own.result(REVIEW)).toMatchObject({ state: "pending", title: expect.stringContaining("another lab") });
});

it("reads any other bot by login, past the first page of threads", async () => {
  const { pr, state } = await inApp(`reviewers: [{ login: "Acme-Review[bot]", lab: acme }]${ONE_REVIEW}`);
  pr.approve("acme-review[bot]");
  expect(await state()).toBe("success");
  pr.review("stranger", "COMMENTED", "", { comments: Array.from({ length: 100 }, () => inline("Hm.")) });
  pr.inline("acme-review[bot]", inline("This leaks a handle."));
  expect(await state()).toBe("failure");
});

it("counts a bot's rounds, and at the floor defers only its advisory findings", async () => {
  const { pr, state, push, shown, said } = await inApp("reviewers: [coderabbit]");
  for (const level of ["Major", "Minor", "Major", "Minor"]) {
    push();
    pr.review(RABBIT, "COMMENTED", rabbit.review(1), { comments: [inline(rabbit.finding(level, "Again."))] });
    await state();
  }
  expect(shown()).toMatch(/A bot's advisory findings are deferred.*Deferred\s+- F2[^\n]*because it is advisory/s);
  expect(said()).toContain("/teamgate accept F1 F3 <reason>");
});

it("is undecided while the threads cannot be read", async () => {
  const { world, state, push } = await inApp("reviewers: [coderabbit]");
  world.github.faults.fail("reviewThreads", { type: "FORBIDDEN", times: Number.POSITIVE_INFINITY });
  push();
  expect(await state()).not.toBe("success");
});

it("costs at most three more calls on a push, and reads no thread without reviewers", async () => {
  const totals = [];
  for (const settings of ["reviewers: []", "reviewers: [coderabbit, claude]"]) {
    const { world, pr, state } = await inApp(settings);
    pr.comment(RABBIT, rabbit.clean(pr.head));
    pr.inline(RABBIT, inline(rabbit.finding("Minor", "Rename it."))).resolve("agents");
    await state();
    expect(world.github.calls.matching("reviewThreads").length > 0).toBe(totals.length > 0);
    const quiet = await world.open();
    world.github.calls.reset();
    quiet.push({ message: signedCommit("Go on", "claude") });
    await state();
    totals.push(world.github.calls.total);
  }
  expect(totals[1] - totals[0]).toBeLessThanOrEqual(3);
});
