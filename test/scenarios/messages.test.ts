import { expect, it } from "vitest";
import { markdownOf } from "../../core/base/markdown.js";
import { list, t, terminalLines } from "../../core/base/text.js";
import { bypassComment } from "../../core/jobs/audit/report.js";
import * as notices from "../../core/jobs/notices/report.js";
import { statusBlocks } from "../../core/queries/status.js";
import { blocksOf } from "../../core/verdict/verdict.js";
import { RABBIT, rabbit } from "../support/bot-samples.js";
import { teamgate } from "../support/cli.js";
import { policyFrom } from "../support/policy.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, replies, SIGNATURES } from "../support/world.js";

const SETTINGS = "notify: [maintainer]\nreviewers: [coderabbit]\npolicies: { review-count: 1 }";

const FINDINGS = `\`\`\`yaml
- { title: The last page is dropped, path: src/a.ts, line: 2, body: Try 101 rows. }
- { title: The name is unclear, severity: advisory }
\`\`\``;

/** Replaces what differs between runs. */
const steady = (text) =>
  text
    .replace(/\b[0-9a-f]{40}\b/g, "FULL-HASH")
    .replace(/(?<=[`(]|commit )[0-9a-f]{7,12}(?=[`)])/g, "HASH")
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d UTC/g, "TIME")
    .replace(/127\.0\.0\.1:\d+/g, "github.test");

const refusal = (gate, cause, more) => ({
  gate,
  state: "refused",
  headline: t`${cause}`,
  waysOut: [],
  details: [],
  ...more,
});

/** These take hours or many runs to come about, so they are worded from plain values. */
async function showNotices(show) {
  const policy = await policyFrom(TEAM_FILE);
  const [commit, at, url] = ["a".repeat(40), "2030-01-01T00:00:00Z", "https://github.example/acme/web"];
  const run = `${url}/actions/runs/1`;
  const marker = { id: "R1", branch: "main", reason: "CI failed", issue: 7, since: at };
  show("Notice: the only suspect", markdownOf(notices.soleSuspectNotice(marker, { commit, steps: 1 }, policy)));
  show("Notice: an unclaimed marker", markdownOf(notices.reminderNotice(marker, policy)));
  show("Notice: an awaited review", markdownOf(notices.awaitedReviewNotice(policy)));

  const failed = { suite: "Nightly", branch: "main", sha: commit, passed: false, jobs: ["test"], url: run };
  show("Issue: a watched suite", notices.watchedSuiteIssue(failed, { policy, about: { url }, redact: String }).body);
  show("Issue: a flaky job", notices.flakyJobIssue("CI / test", Array(3).fill({ at, commit, url: run }), 14, url).body);
  const breaches = [{ kind: "gate", pull: 5, gate: "review", state: "refused" }];
  show("Audit: a bypass", bypassComment({ source: "push", branch: "main", pusher: "maintainer", breaches }));
}

it("words each kind of message as messages.md shows", async () => {
  const world = await openWorld("App", { settings: SETTINGS });
  const page = [];
  const show = (title, text) => page.push(`# ${title}\n\n${text}\n`);
  const check = (title, pr, gate) => show(title, pr.result(gate).summary ?? pr.result(gate).title);
  const reply = async (title, pr, who, text) => {
    await world.say(pr, who, text);
    show(title, replies(pr).at(-1));
  };

  const commits = Array.from({ length: 8 }, (_, n) => ({ message: `Add search step ${n + 1}` }));
  const unsigned = await world.open({ commits });
  check("Signatures: eight unsigned commits", unsigned, SIGNATURES);
  const words = unsigned
    .result(SIGNATURES)
    .summary.split(/\s+/)
    .filter((word) => /\w/.test(word));
  expect(words.length).toBeLessThan(200);
  check("Signatures: an unsigned body", await world.open({ body: "A change." }), SIGNATURES);
  const leak = [{ message: signedCommit("Add search\n\nSee SECRET-1") }];
  check("Signatures: forbidden text", await world.open({ commits: leak }), SIGNATURES);
  const newer = signedText("A change.").replace("Opus 5", "Opus 9");
  check("Signatures: an unknown model", await world.open({ body: newer }), SIGNATURES);

  const pr = await world.open({ files: { "src/a.ts": "one\ntwo\n" } });
  check("Signatures: passed", pr, SIGNATURES);
  check("Review: waiting", pr, REVIEW);
  await world.say(pr, "gemini", `/teamgate review ${pr.head}\n${FINDINGS}`);
  check("Review: a blocking finding", pr, REVIEW);
  await reply("Reply: the author closes a finding", pr, "claude", `/teamgate close F1 ${pr.head} fixed`);
  await reply("Reply: a shared account", pr, "agents", "/teamgate decline F1 it is right");
  await reply("Reply: a short hash", pr, "gemini", `/teamgate close F1 ${pr.head.slice(0, 20)} fixed`);
  await reply("Reply: a short hash that is not the head's", pr, "gemini", "/teamgate close F1 4f0c2d9b fixed");
  await reply("Reply: a signature of no seat", pr, "agents", `/teamgate decline F1 no\n\n${newer}`);
  pr.push({ message: signedCommit("Keep the last page"), files: { "src/a.ts": "one\nthree\n" } });
  await world.settle();
  check("Review: the author has pushed", pr, REVIEW);
  await world.say(pr, "claude", "/teamgate decline F1 there are never 101 rows");
  check("Review: declined", pr, REVIEW);
  show("Notice: a declined finding", pr.comments.find(({ body }) => body.startsWith("<!-- teamgate:notice")).body);
  await world.say(pr, "maintainer", "/teamgate accept F1 agreed");
  await world.say(pr, "gemini", `/teamgate review ${pr.head}`);
  check("Review: passed", pr, REVIEW);

  const seenByBot = await world.open({ files: { "src/b.ts": "one\n" } });
  const comments = [{ path: "src/b.ts", line: 1, body: rabbit.finding("Major", "The last page is dropped.") }];
  seenByBot.review(RABBIT, "COMMENTED", rabbit.review(1), { comments });
  await world.settle();
  check("Review: a review bot's finding", seenByBot, REVIEW);

  await world.say(seenByBot, "maintainer", `/teamgate waive review ${seenByBot.head} we ship today`);
  check("Any gate: waived", seenByBot, REVIEW);

  const mistyped = await world.open({ files: { ".github/teamgate.yml": "policies: { red-retry: 1 }" } });
  check("Review: an invalid change to the settings", mistyped, REVIEW);
  const proposal = await world.open({ files: { ".github/teamgate.yml": `${SETTINGS}\nbadges: off` } });
  check("Review: a change to the settings", proposal, REVIEW);

  // Every open pull request would be judged again at each step below.
  for (const other of world.repo.pulls) if (other.number !== pr.number) other.close();

  await world.say(pr, "maintainer", "/teamgate red main the deploy fails");
  check("Red marker: main is red", pr, RED_MARKER);
  show("Red marker: the tracking issue", world.repo.issues[0].body);
  await reply("Reply: help", pr, "maintainer", "/teamgate help");

  await world.say(pr, "maintainer", "/teamgate clear R1 the deploy is mended");
  await world.say(pr, "maintainer", "/teamgate freeze main for 2h the release");
  check("Red marker: a freeze", pr, RED_MARKER);
  show("Red marker: a freeze's issue", world.repo.issues.find(({ body }) => body.includes("marker R2")).body);

  await showNotices(show);

  const observing = "policies: { observe: [review], review-count: 2, review-floor: critical }";
  world.repo.commit("main", { files: { ".github/teamgate.yml": observing } });
  await world.say(pr, "maintainer", "/teamgate recheck");
  check("Any gate: observed, here with a deferred finding", pr, REVIEW);

  const env = { GITHUB_API_URL: world.github.url, GITHUB_TOKEN: world.github.userToken("maintainer") };
  const cli = async (title, args) => {
    const { stdout, stderr } = await teamgate([...args.split(" "), "--repo", "acme/web"], { env });
    show(title, `\`\`\`text\n${stdout}${stderr}\`\`\``);
  };
  await cli("CLI: status", "status");
  await cli("CLI: a mistyped option", "protect --acton");
  await cli("CLI: neither the App nor the Action is named", "protect");
  await cli("CLI: protecting an observed gate", `protect --app ${world.github.app.id}`);
  await cli("CLI: the plan of protect", `protect --app ${world.github.app.id} --gates signatures --dry-run`);
  await cli("CLI: doctor", `doctor --app ${world.github.app.id}`);

  world.repo.commit("main", { files: { ".github/teamgate.yml": "polices: {}" } });
  await world.say(pr, "maintainer", "/teamgate recheck");
  check("Any gate: undecided", pr, REVIEW);
  await reply("Reply: a command that has to wait", pr, "gemini", "/teamgate finding Wrong");

  expect(page.join("")).not.toContain("{display}");
  await expect(steady(page.join("\n"))).toMatchFileSnapshot("messages.md");
});

it("keeps the commands of a check whose details are cut", () => {
  const details = [list(Array.from({ length: 100 }, () => t`A finding with a long title`))];
  const waysOut = [
    { who: t`The author:`, commands: ["/teamgate decline"] },
    { who: t`An owner:`, commands: ["/teamgate accept"], isForOthers: true },
  ];
  expect(markdownOf(blocksOf(refusal("review", "Open", { details, waysOut })), 500)).toMatch(
    /does not fit.*decline.*<details>.*accept.*<\/details>$/s,
  );
});

it("lists pull requests that share a cause on one line of teamgate status", async () => {
  const red = refusal("red-marker", "R1: main is red");
  const pulls = [
    { pull: 1, verdicts: [refusal("signatures", "Unsigned"), red] },
    { pull: 2, verdicts: [red] },
  ];
  const blocks = statusBlocks({ problem: null, branches: [], markers: [], pulls }, 2, await policyFrom(TEAM_FILE));
  expect(terminalLines(blocks).filter((line) => line.startsWith("-"))).toEqual([
    "- #1, #2 red-marker refused: R1: main is red",
    "- #1 signatures refused: Unsigned",
  ]);
});
