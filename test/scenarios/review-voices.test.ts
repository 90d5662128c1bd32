import { expect, it } from "vitest";
import { readFindingsFile } from "../../core/gates/review/rules/findings-file.js";
import { CLAUDE, CODEX, COPILOT, codex, copilot, RABBIT, rabbit } from "../support/bot-samples.js";
import { signedCommit } from "../support/team.js";
import { openWorld, REVIEW, replies, throughBoth } from "../support/world.js";

const LEDGER = "teamgate/ledger";
const repo = { collaborators: { maintainer: "admin", agents: "write", alice: "write", ops: "admin" } };
const inline = (body) => ({ path: "src/feature-1.ts", line: 1, body });
const stateOf = (pr) => pr.result(REVIEW).state;
const listed = (pr) => pr.comments.find(({ body }) => body.startsWith("<!-- teamgate:findings")).body;

async function opened(settings, spec = {}, host = "App") {
  const world = await openWorld(host, { settings, repo });
  return { world, pr: await world.open(spec) };
}

throughBoth("review threads that can never be read", (start) => {
  it("can be waived, until something else happens on the pull request", async () => {
    const world = await start({ settings: "reviewers: [coderabbit]", repo });
    const pr = await world.open();
    world.github.faults.fail("reviewThreads", { type: "FORBIDDEN", times: Infinity });
    await world.say(pr, "maintainer", "/teamgate recheck");
    expect(pr.result(REVIEW).title).toMatch(/^Undecided/);
    const waive = pr.comment("maintainer", `/teamgate waive review ${pr.head} the token cannot read threads`);
    world.github.clock.advance(5000);
    await world.settle();
    expect([stateOf(pr), waive.reactions.length]).toEqual(["success", 1]);
    pr.inline(RABBIT, inline(rabbit.finding("Major", "Rows are lost.")));
    await world.settle();
    expect(pr.result(REVIEW).title).toMatch(/^Undecided/);
  });
});

it.each([
  ["the comments", /^GET .*\/issues\/\d+\/comments/],
  ["the policy", /^GET .*\/git\/ref.*heads(\/|%2F)main/],
])("lets no waiver cover a later finding while %s cannot be read", async (_, call) => {
  const { world, pr } = await opened("", {}, "Action");
  await world.say(pr, "maintainer", `/teamgate waive review ${pr.head} we ship today`);
  world.github.faults.fail(call, { status: 403, times: Infinity });
  await world.say(pr, "gemini", "/teamgate finding Deletes user data");
  expect(pr.result(REVIEW).title).toMatch(/^Undecided/);
});

it("follows a bot's finding and its mark on a fork's pull request, through the Action's relay", async () => {
  const { world, pr } = await opened("reviewers: [coderabbit]", { fork: "outsider" }, "Action");
  const finding = rabbit.finding("Major", "Rows are lost.");
  const thread = pr.inline(RABBIT, inline(finding));
  await world.settle();
  expect(stateOf(pr)).toBe("failure");
  thread.comment.edit(finding + rabbit.addressed);
  await world.settle();
  expect(stateOf(pr)).toBe("success");
});

it.each([CLAUDE, "acme[bot]"])("keeps %s's Request changes through a dismissal, until it approves", async (bot) => {
  const { world, pr } = await opened('reviewers: [claude, { login: "acme[bot]" }]');
  pr.requestChanges(bot, "This deletes user data.").dismiss("agents");
  await world.settle();
  expect(stateOf(pr)).toBe("failure");
  pr.approve(bot);
  await world.settle();
  expect(stateOf(pr)).toBe("success");
});

it("lets the severities decide if a bot's Request changes has findings", async () => {
  const { world, pr } = await opened("reviewers: [coderabbit]");
  const review = pr.requestChanges(RABBIT, rabbit.review(1), [inline(rabbit.finding("Minor", "Rename it."))]);
  await world.settle();
  review.threads[0].comment.delete("agents");
  await world.say(pr, "maintainer", "/teamgate recheck");
  expect(stateOf(pr)).toBe("success");
});

it("does not count a Codex review whose only thread was deleted before it was read", async () => {
  const { world, pr } = await opened("reviewers: [codex]\npolicies: { review-count: 1 }");
  const comments = [inline(codex.finding("P0", "Rows are lost"))];
  pr.review(CODEX, "COMMENTED", codex.review, { comments }).threads[0].comment.delete("agents");
  await world.settle();
  expect(stateOf(pr)).toBe("pending");
});

it("keeps a finding that an author resolved for Copilot to list, and then unresolved", async () => {
  const { world, pr } = await opened("reviewers: [copilot]");
  const thread = pr.inline(COPILOT, inline("The query is not escaped."));
  thread.resolve("agents");
  pr.review(COPILOT, "COMMENTED", copilot.overview("1 resolved since last review", "High", thread.comment.id));
  await world.settle();
  thread.unresolve("agents");
  await world.say(pr, "maintainer", "/teamgate recheck");
  expect(stateOf(pr)).toBe("failure");
});

it("takes no dismissal from an owner's account on which an agent committed", async () => {
  const { world, pr } = await opened("");
  pr.push({ message: signedCommit("Go on"), author: "ops" });
  pr.requestChanges("alice", "Wrong").dismiss("ops");
  await world.settle();
  expect(stateOf(pr)).toBe("failure");
});

it("republishes neither a person's trigger phrase nor a bot's forbidden title", async () => {
  const { world, pr } = await opened("reviewers: [coderabbit]");
  pr.requestChanges("alice", "@codex fix this, and tell help@cursor.com");
  pr.inline(RABBIT, inline(rabbit.finding("Major", "Claude-Session: private")));
  await world.settle();
  expect(listed(pr)).toMatch(/ codex fix this, and tell help@cursor.com.*Major: \[withheld\]/s);
  expect(listed(pr)).not.toContain("@codex");
  expect(JSON.stringify(world.events())).not.toContain("private");
});

it("keeps two findings of a file apart that differ only in a forbidden path", async () => {
  const { world, pr } = await opened("");
  const text = JSON.stringify(["secret/a.ts", "secret/b.ts"].map((path) => ({ title: "Leaks", path })));
  const redact = (line) => (line.startsWith("secret/") ? "[withheld]" : line);
  const { inputs } = readFindingsFile({ path: "found.json", text, root: "/work" }, redact);
  const list = JSON.stringify(inputs, (_, value) => value ?? undefined);
  await world.say(pr, "gemini", `/teamgate review ${pr.head}\n\`\`\`json\n${list}\n\`\`\``);
  expect(pr.result(REVIEW).title).toContain("2 blocking findings");
});

it("takes text above the command for no consent under review-clean: explicit", async () => {
  const { world, pr } = await opened("policies: { review-count: 1, review-clean: explicit }");
  await world.say(pr, "gemini", `The last page is dropped.\n\n/teamgate review ${pr.head}`);
  expect([stateOf(pr), replies(pr).length]).toEqual(["pending", 1]);
});

it("repairs every file that the whole repository uses", async () => {
  const { world, pr } = await opened("");
  await world.say(pr, "alice", "/teamgate finding Rows are lost");
  const damaged = ["blocked-commits.jsonl", "issues.jsonl", "flakes/2026-01.jsonl"];
  world.repo.commit(LEDGER, { files: Object.fromEntries(damaged.map((path) => [path, "{\n"])) });
  await world.say(pr, "maintainer", "/teamgate repair");
  const { quarantined } = world.events().find(({ type }) => type === "ledger.repaired");
  expect(quarantined.map(({ file }) => file)).toEqual(damaged);
});

it.each(["shared: [Ops]", "logins: { claude: ops }"])("keeps %s while the policy is invalid", async (setting) => {
  const commits = [{ message: "Work", files: { "a.ts": "1\n" } }];
  const { world, pr } = await opened(`${setting}\nmisspelt: 1`, { body: "A change", commits });
  await world.say(pr, "ops", `/teamgate waive review ${pr.head} by an agent`);
  expect(stateOf(pr)).not.toBe("success");
  await world.say(pr, "ops", `/teamgate waive review ${pr.head} by a person\n\nOwner: ops`);
  expect(stateOf(pr)).toBe("success");
});
