// The self-test's scenes, with the real App against the fake GitHub on loopback. Every verdict printed is read back.
import { Player } from "../../core/local/selftest/player.js";
import { Scratch } from "../../core/local/selftest/scratch.js";
import * as script from "../../core/local/selftest/script.js";
import { RABBIT, rabbit } from "../support/bot-samples.js";
import { startFakeGitHub } from "../support/github/index.js";
import { APP_GRANTS, startApp } from "../support/hosts.js";
import { connectAs, steppedTime } from "../support/selftest.js";

const github = await startFakeGitHub({ app: APP_GRANTS });
const files = {
  ".github/team.yaml": script.TEAM_FILE,
  ".github/teamgate.yml": `${script.SETTINGS}reviewers: [coderabbit]\n`,
};
const repo = github.createRepo("acme/web", { files });
repo.require("main", ["teamgate/signatures", "teamgate/review", "teamgate/red-marker"]);
const app = await startApp(github);
const scratch = new Scratch(...connectAs(github, "agents"), "main", "demo");
const play = new Player(scratch, { ...steppedTime(github, app), say: console.log });

console.log("== Who wrote it");
await play.merges(await script.openFirst(play));
await script.playSignatures(play);

console.log("\n== Findings");
await script.playFindings(play);

console.log("\n== Red markers");
await script.playRedMarker(play);

// Only the fake can play a review bot, so the self-test has no such scene.
console.log("\n== Review bots");
const pull = await script.openGreen(play, "Add pages");
const pages = repo.pulls.find(({ number }) => number === pull.number);
const [path] = repo.paths(pull.branch).filter((one) => !repo.paths("main").includes(one));
const finding = rabbit.finding("Major", "The last page is dropped.");
const step = (what, act, refusing) =>
  play.step(
    what,
    async () => {
      act();
      await play.around.pause(0);
      return Object.assign(pull, { head: pages.head });
    },
    refusing,
  );
await step("CodeRabbit comments on a line.", () => pages.inline(RABBIT, { path, line: 1, body: finding }), "review");
const [thread] = pages.threads;
await step("The author presses Resolve conversation.", () => thread.resolve("agents"), "review");
play.quote(pages.comments[0].body.match(/^- F1.*/m)[0]);
await play.isRefused(pull);
await step("The author pushes a fix, and CodeRabbit marks its finding as addressed.", () => {
  pages.push({ message: script.byClaude("Keep the last page"), files: { [path]: "i <= last\n" } });
  thread.comment.edit(finding + rabbit.addressed);
});
await play.merges(pull);

await app.stop();
await github.close();
