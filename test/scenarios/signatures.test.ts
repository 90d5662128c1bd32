import { expect, it } from "vitest";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { RED_MARKER, REVIEW, replies, SIGNATURES, throughBoth } from "../support/world.js";

const LINK = "https://claude.ai/code/session_0123";
const HUMAN = { login: "maintainer", email: "Maintainer@example.com" };
const stateOf = (pr) => pr.result(SIGNATURES)?.state;

throughBoth("the signature gate", (start, host) => {
  const UNDECIDED = host === "App" ? "failure" : "error";

  it("posts nothing in a repository with no policy", async () => {
    const world = await start({ team: null });
    world.github.calls.reset();
    const pr = await world.open({ commits: [{ message: LINK }] });
    await world.say(pr, "maintainer", "/teamgate help");
    expect(world.github.calls.writes).toBe(0);
  });

  it("checks only patterns with settings and no team file", async () => {
    const world = await start({ team: null, settings: "forbid: [agent-links]" });
    const pr = await world.open({ body: "Unsigned.", commits: [{ message: "Unsigned" }] });
    expect(stateOf(pr)).toBe("success");
    pr.edit({ body: "See https://chatgpt.com/codex/tasks/task_e_1" });
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
  });

  it("follows edits of body and title, and looks past a review bot's block for position only", async () => {
    const world = await start();
    const pr = await world.open();
    const after = async (change) => {
      pr.edit(change);
      await world.settle();
      return stateOf(pr);
    };
    const bot = (text) =>
      `${signedText("A change.")}\r\n\r\n<!-- CURSOR_SUMMARY -->\r\n${text}\r\n<!-- /CURSOR_SUMMARY -->`;
    expect(await after({ body: bot("Low risk.") })).toBe("success");
    expect(await after({ body: bot(LINK) })).toBe("failure");
    expect(await after({ body: `${signedText("A change.")}\n\nOne more thing.` })).toBe("failure");
    expect(await after({ body: null })).toBe("failure");
    expect(await after({ body: signedText("A change.") })).toBe("success");
    expect(await after({ title: "Fix SECRET-41" })).toBe("failure");
  });

  it("gives the place and the pattern of forbidden text, and never the text", async () => {
    const world = await start();
    const pr = await world.open({
      title: "Title SECRET-1",
      body: signedText("Body SECRET-2"),
      commits: [{ message: "Subject SECRET-3\n\nRefs: SECRET-4\nAgent: SECRET-5 · nobody" }],
    });
    await world.say(pr, "maintainer", "/teamgate SECRET-6");
    await world.say(pr, "maintainer", `/teamgate waive review ${pr.head} see SECRET-7`);
    expect(world.explanation(pr, SIGNATURES)).toContain(
      "Line 3, forbidden: `matches the forbidden pattern /SECRET-\\d+/`",
    );
    const published = [
      [SIGNATURES, REVIEW].map((gate) => pr.result(gate)),
      replies(pr),
      world.events(),
      world.runner.runs ?? [],
    ];
    expect(JSON.stringify(published)).not.toMatch(/SECRET-\d/i);
  });

  it("keeps a commit's subject as text", async () => {
    const world = await start();
    const pr = await world.open({
      commits: [{ message: "@acme/all `x` <img src=x> ##[error] [a](http://e.example)" }],
    });
    expect(world.explanation(pr, SIGNATURES)).toContain(
      "`` @acme/all `x` <img src=x> ##[error] [a](http://e.example) ``",
    );
    expect((world.runner.runs ?? []).map(({ log }) => log).join("")).not.toContain("##[");
  });

  it("finds the one unsigned commit past GitHub's list of 250, and stays within the size limits for hundreds", async () => {
    const world = await start();
    const commits = Array.from({ length: 320 }, (_, n) => ({
      message: n === 251 ? "Unsigned" : signedCommit(`Step ${n}`),
      files: {},
    }));
    const pr = await world.open({ commits });
    expect(pr.result(SIGNATURES).title).toContain("1 of 320 commits");

    pr.push(
      Array.from({ length: 300 }, () => ({ message: `${"é".repeat(200)}\n\n${"SECRET-1\n".repeat(40)}`, files: {} })),
    );
    await world.settle();
    expect(pr.result(SIGNATURES)).toMatchObject({ state: "failure", title: expect.stringContaining("301 of 620") });
  });

  it("asks no signature of humans, merges or verified bots, and is not fooled by a borrowed address", async () => {
    const world = await start();
    const human = await world.open({
      by: "maintainer",
      body: "",
      commits: [{ message: "Tidy\n\nCo-Authored-By: Claude <noreply@anthropic.com>", author: HUMAN }],
    });
    world.repo.commit("main", { message: "Elsewhere" });
    human.updateBranch();
    await world.settle();
    expect(stateOf(human)).toBe("success");
    expect(world.explanation(human, SIGNATURES)).toContain("name an agent as co-author");

    const bump = (commit) =>
      world.open({ by: "dependabot[bot]", body: "Bumps x.", commits: [{ message: "Bump x", ...commit }] });
    expect(stateOf(await bump({ committer: "web-flow", verified: true }))).toBe("success");
    expect(stateOf(await bump({ verified: false }))).toBe("failure");
    expect(stateOf(await bump({ committer: "agents", verified: true }))).toBe("failure");
  });

  it("holds an outsider's fork to the patterns, and a writer's fork to everything", async () => {
    const world = await start();
    const unsigned = { body: "Hello.", commits: [{ message: "Fix a typo" }] };
    expect(stateOf(await world.open({ fork: "outsider", ...unsigned }))).toBe("success");
    expect(stateOf(await world.open({ fork: "outsider", ...unsigned, body: LINK }))).toBe("failure");
    expect(stateOf(await world.open({ fork: "agents", ...unsigned }))).toBe("failure");

    const strict = await start({ settings: "outsiders: sign" });
    expect(stateOf(await strict.open({ fork: "outsider", ...unsigned }))).toBe("failure");
  });

  it("skips the commits that since covers", async () => {
    const world = await start();
    world.repo.commit("old", { from: "main", message: "From before the gate" });
    const since = world.repo.tip("old");
    world.repo.commit("main", {
      files: { ".github/team.yaml": TEAM_FILE.replace("identity:", `identity:\n  since: ${since}`) },
    });
    const pr = await world.open({ head: "old" });
    expect(stateOf(pr)).toBe("success");
    pr.push({ message: "From after" });
    await world.settle();
    expect(pr.result(SIGNATURES).title).toContain("1 of 2 commits");
  });

  it("takes its rules from the default branch, and judges a retarget afresh", async () => {
    const world = await start();
    world.repo.commit("lax", { from: "main", message: "Unsigned", files: { ".github/team.yaml": null } });
    const pr = await world.open({ base: "lax" });
    expect(stateOf(pr)).toBe("success");
    pr.edit({ base: "main" });
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
  });

  it("gives pull requests that share a head the worse verdict, until one leaves", async () => {
    const world = await start();
    const good = await world.open();
    world.repo.forcePush("twin", good.head);
    const bad = world.repo.openPull({ head: "twin", body: "Unsigned." });
    good.edit({ title: "Touched later" });
    await world.settle();
    expect(good.result(SIGNATURES)).toMatchObject({
      state: "failure",
      title: expect.stringContaining(`#${bad.number}`),
    });

    bad.close();
    await world.settle();
    expect(stateOf(good)).toBe("success");
    bad.reopen();
    await world.settle();
    expect(stateOf(good)).toBe("failure");
    bad.push();
    await world.settle();
    expect(stateOf(good)).toBe("success");
  });

  it("judges a merge-queue group from every pull request in it", async () => {
    const world = await start();
    const [first, bad, last] = [await world.open(), await world.open({ body: "Unsigned." }), await world.open()];
    const groups = [first, bad, last].map((pr) => pr.enqueue({ method: "squash" }));
    await world.settle();
    expect(groups.map((group) => group.result(SIGNATURES).state)).toEqual(["success", "failure", "failure"]);
    expect(groups[0].land().merged).toBe(true);
  });

  it("is undecided on every gate under a broken policy, and a default owner waives for the repair", async () => {
    const world = await start({ settings: "owners: [agents]\npolices: {}" });
    const pr = await world.open({ by: "agents", files: { ".github/teamgate.yml": "owners: [agents]" } });
    for (const gate of [SIGNATURES, REVIEW]) expect(pr.result(gate).state).toBe(UNDECIDED);
    expect(pr.result(RED_MARKER)).toMatchObject({
      state: "error",
      title: expect.stringContaining('line 2: unknown key "polices"'),
    });

    const waivers = ["signatures", "review", "red-marker"]
      .map((gate) => `/teamgate waive ${gate} ${pr.head} repairs the policy, see SECRET-1`)
      .join("\n");
    await world.say(pr, "agents", `${waivers}\n\nOwner: agents`);
    await world.say(pr, "maintainer", signedText(waivers));
    expect(pr.merge().merged).toBe(false);
    await world.say(pr, "maintainer", waivers);
    expect(JSON.stringify([world.events(), pr.result(REVIEW)])).not.toContain("SECRET-");
    expect(pr.merge().merged).toBe(true);
  });

  it("follows extends, and is undecided when it cannot be read", async () => {
    const world = await start({ settings: "extends: acme/.github" });
    const pr = await world.open({ body: signedText("https://jules.google.com/task/1") });
    expect(pr.result(SIGNATURES)).toMatchObject({
      state: UNDECIDED,
      title: expect.stringContaining("extends acme/.github"),
    });
    world.github.createRepo("acme/.github", { files: { ".github/teamgate.yml": "forbid: [agent-links]" } });
    await world.say(pr, "agents", "/teamgate recheck");
    expect(pr.result(SIGNATURES).title).toContain("Forbidden text is in the body");
  });

  it("names a pattern that runs away", async () => {
    const world = await start({ team: TEAM_FILE.replace("SECRET-\\d+", "(a+)+$") });
    const pr = await world.open({ commits: [{ message: signedCommit(`${"a".repeat(60)}!`) }] });
    expect(pr.result(SIGNATURES)).toMatchObject({ state: UNDECIDED, title: expect.stringContaining("/(a+)+$/") });
  });

  it("takes a pass back when GitHub fails, and recovers on a recheck", async () => {
    const world = await start();
    const pr = await world.open();
    world.repo.commit("main", { message: "Moves the base, so that nothing is cached" });
    world.github.outbox.take();
    world.github.faults.fail(/compare/, { status: 422, times: 1000 });
    pr.edit({ title: "Edited" });
    await world.settle();
    expect(stateOf(pr)).toBe(UNDECIDED);
    expect(world.explanation(pr, SIGNATURES)).toContain("/teamgate recheck");

    world.github.faults.clear();
    await world.say(pr, "agents", "/teamgate recheck");
    expect(stateOf(pr)).toBe("success");
  });

  it("lets an owner waive the messages and body as they are, through Update branch but no further", async () => {
    const world = await start();
    const pr = await world.open({ commits: [{ message: "Apply suggestions from code review" }] });
    await world.say(pr, "lead", `/teamgate waive signatures ${pr.head} a suggestion`);
    expect(stateOf(pr)).toBe("failure");
    await world.say(pr, "maintainer", `/teamgate waive signatures ${pr.head} a suggestion`);
    world.repo.commit("main", { message: "Elsewhere" });
    pr.updateBranch();
    await world.settle();
    expect(pr.result(SIGNATURES)).toMatchObject({
      state: "success",
      title: "Waived by maintainer (verified): a suggestion",
    });

    pr.edit({ body: signedText(LINK) });
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
    pr.edit({ body: signedText("A change.") });
    pr.push({ message: `An empty commit\n\n${LINK}`, files: {} });
    await world.settle();
    expect(stateOf(pr)).toBe("failure");
  });

  it("judges the current state whatever the order of events, and writes only on change", async () => {
    const world = await start();
    const pr = world.repo.openPull({
      head: "late",
      body: signedText("Signed."),
      commits: [{ message: signedCommit("Work") }],
    });
    pr.edit({ body: "Unsigned." });
    const events = world.github.outbox.take();
    await world.runner.handle(events.toReversed());
    expect(stateOf(pr)).toBe("failure");

    world.github.calls.reset();
    await world.runner.handle([...events, ...events]);
    expect(world.github.calls.writes).toBe(0);
  });
});
