import { expect, it } from "vitest";
import { runStep } from "../support/hosts.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, REVIEW, replies, SIGNATURES, throughBoth } from "../support/world.js";

const UNSIGNED = { body: "No signature.", commits: [{ message: "One" }, { message: "Two" }] };
const ONE_REVIEW = { settings: "policies: { review-count: 1 }" };
const signings = (world) => world.events().filter(({ type }) => type === "pull.signed");

throughBoth("/teamgate sign", (start) => {
  it("is what a refusal offers, and covers the body and the commits so far, in the merge queue too", async () => {
    const world = await start();
    const pr = await world.open(UNSIGNED);
    const [command] = world.explanation(pr, SIGNATURES).match(/\/teamgate sign \w{40}/);
    await world.say(pr, "codex", command);
    expect(pr.result(SIGNATURES)).toMatchObject({ state: "success", title: expect.stringContaining("by codex") });

    const signed = pr.head;
    pr.push({ message: "Later" });
    await world.settle();
    expect(pr.result(SIGNATURES).title).toMatch(/^1 of 3 commits does not say/);
    await world.say(pr, "codex", `/teamgate sign ${signed}`);
    expect(pr.result(SIGNATURES).title).toMatch(/^1 of 3 commits does not say/);

    await world.say(pr, "codex", "/teamgate sign");
    expect(signings(world).at(-1)).toMatchObject({ v: 2, commit: pr.head, actor: { seats: ["codex"] }, body: true });
    const group = pr.enqueue();
    await world.settle();
    expect(world.repo.result(group.sha, SIGNATURES).state).toBe("success");
  });

  it("makes the speaker an author, also of a pull request that replaces this one", async () => {
    const world = await start(ONE_REVIEW);
    const pr = await world.open({ ...UNSIGNED, head: "topic" });
    await world.say(pr, "codex", "/teamgate sign");
    await world.say(pr, "codex", `/teamgate review ${pr.head}`);
    expect(pr.result(REVIEW).state).toBe("pending");
    await world.say(pr, "gemini", "/teamgate finding blocking A fault");
    await world.say(pr, "codex-reviewer", "/teamgate close F1 same lab");
    expect(pr.result(REVIEW).state).toBe("failure");

    pr.close();
    const again = await world.open({ head: "topic", commits: [], seat: "claude" });
    await world.say(again, "codex", "/teamgate close F1 my own");
    expect([again.result(SIGNATURES).state, again.result(REVIEW).state]).toEqual(["success", "failure"]);
  });

  it("takes the opener's account for an agent's once a seat has signed", async () => {
    const world = await start({ repo: { collaborators: { maintainer: "admin", agents: "admin" } } });
    const pr = await world.open({ ...UNSIGNED, by: "agents" });
    await world.say(pr, "codex", "/teamgate sign");
    await world.say(pr, "agents", `/teamgate waive review ${pr.head} trust me`);
    expect(replies(pr)).toEqual([expect.stringContaining("Agents use this account")]);
  });

  it("lets a person sign, but covers neither forbidden text nor an unknown model", async () => {
    const world = await start();
    const messages = ["Plain", "Leak\n\nSECRET-1", "Newer\n\nAgent: Claude Opus 5.1 · implementer"];
    const pr = await world.open({ body: "SECRET-2", commits: messages.map((message) => ({ message })) });
    await world.say(pr, "maintainer", "/teamgate sign");
    expect(pr.result(SIGNATURES).title).toBe(
      "Forbidden text is in 1 of 3 commits and the body. Remove it. A signature in 1 of 3 commits names no seat",
    );
    expect(signings(world)).toMatchObject([{ actor: { as: "person", login: "maintainer" } }]);
  });

  it("is refused where it could cover what its speaker never saw, or nothing at all", async () => {
    const world = await start({ settings: "shared: [agents]" });
    const pr = await world.open(UNSIGNED);
    pr.comment("agents", signedText("/teamgate sign"));
    pr.push({ message: "Pushed after the comment" });
    await world.settle();
    await world.say(pr, "agents", "/teamgate sign");
    await world.say(pr, "outsider", "/teamgate sign");
    await world.say(pr, "claude", `/teamgate sign ${world.repo.tip("main")}`);
    await world.say(pr, "claude", `/teamgate sign ${pr.head.slice(0, 6)}`);
    const fine = await world.open();
    await world.say(fine, "codex", "/teamgate sign");

    const causes = [
      "send the command again with its hash",
      "Agents use this account",
      "not a commit of this",
      "all 40 digits",
      "Nothing here is unsigned",
    ];
    expect([...replies(pr), ...replies(fine)]).toEqual(causes.map((cause) => expect.stringContaining(cause)));
    expect(signings(world)).toEqual([]);
  });
});

throughBoth("GitHub's squash of a pull request", (start) => {
  const CO_AUTHORS = "---------\n\nCo-authored-by: Someone <someone@example.com>";

  /** Squashes a pull request into `develop`, and opens one from there to `main`. */
  async function promote(world, spec, message) {
    world.repo.commit("develop", { message: signedCommit("Start developing") });
    const pr = await world.open({ base: "develop", seat: "codex", ...spec });
    expect(pr.merge({ method: "squash", message }).merged).toBe(true);
    return world.open({ head: "develop", commits: [] });
  }

  it("is signed when a co-author block follows its signatures", async () => {
    const world = await start();
    const release = await promote(world, {}, `* ${signedCommit("Work", "codex")}\n${CO_AUTHORS}`);
    expect(release.result(SIGNATURES).state).toBe("success");
  });

  it("keeps that pull request's seats as authors when its message names none", async () => {
    const world = await start(ONE_REVIEW);
    const release = await promote(world, {}, "");
    await world.say(release, "codex", `/teamgate review ${release.head}`);
    expect([release.result(SIGNATURES).state, release.result(REVIEW).state]).toEqual(["success", "pending"]);
  });

  it("is not signed when that pull request did not pass", async () => {
    const world = await start();
    const release = await promote(world, UNSIGNED, `* ${signedCommit("Work", "codex")}\n${CO_AUTHORS}`);
    expect(release.result(SIGNATURES).title).toMatch(/^The signature is in the wrong place in 1 of 2 commits/);
  });

  it("is not signed by a pass that was only observed", async () => {
    const world = await start({ settings: "policies: { observe: [signatures] }" });
    const release = await promote(world, UNSIGNED, "");
    expect(release.result(SIGNATURES).title).toContain("would refuse");
  });

  it("is not a commit that GitHub verified for an edit on the web", async () => {
    const world = await start();
    const committer = { name: "GitHub", email: "noreply@github.com" };
    const pr = await world.open({ commits: [{ message: "Apply suggestion (#1)", committer, verified: true }] });
    expect(pr.result(SIGNATURES).title).toMatch(/^1 commit does not say/);
  });

  it("is still refused for forbidden text typed at the merge", async () => {
    const world = await start();
    const release = await promote(world, {}, "SECRET-1");
    expect(release.result(SIGNATURES).state).toBe("failure");
  });
});

it("passes the push that lands such a squash, in the Action", async () => {
  const { github, repo, open } = await openWorld("Action");
  (await open()).merge({ method: "squash", message: "" });
  const { report } = await runStep(github, repo, github.outbox.take("push").at(-1));
  expect(report.gates[0].headline).toBe("Passed: 1 commit");
});
