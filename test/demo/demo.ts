// The real App against the fake GitHub, on loopback. Every verdict printed is read back from the fake.
import { RABBIT, rabbit } from "../support/bot-samples.js";
import { startFakeGitHub } from "../support/github/index.js";
import { APP_GRANTS, startApp } from "../support/hosts.js";
import { signedText, TEAM_FILE } from "../support/team.js";

const GATES = ["teamgate/signatures", "teamgate/review", "teamgate/red-marker"];
const github = await startFakeGitHub({ app: APP_GRANTS });
const files = {
  ".github/team.yaml": TEAM_FILE,
  ".github/teamgate.yml": "attribution: any\nsuites: [CI]\nforbid: [agent-links]\nreviewers: [coderabbit]\n",
};
const repo = github.createRepo("acme/web", { files });
repo.require("main", GATES);
const app = await startApp(github);

async function step(what, act, ...watched) {
  const result = act();
  for (let events = github.outbox.take(); events.length > 0; events = github.outbox.take()) await app.handle(events);
  console.log(`\n${what}`);
  for (const pr of watched.length > 0 ? watched : [result]) {
    for (const gate of GATES) {
      const { state, title } = pr.result(gate);
      console.log(`  #${pr.number} ${{ success: "✓", pending: "…" }[state] ?? "✗"} ${gate.padEnd(19)}  ${title}`);
    }
  }
  return result;
}

function merge(pr) {
  const { merged, reason } = pr.merge();
  console.log(`  Merge #${pr.number}: ${merged ? "merged" : `refused. ${reason}`}`);
}

/** A commit message as Claude Code writes it, with nothing added for Teamgate. */
const byClaude = (text) => `${text}\n\nCo-Authored-By: Claude Opus 5 <noreply@anthropic.com>`;
const open = (head, message = byClaude(`Add ${head}`)) =>
  repo.openPull({ head, body: `Adds ${head}.`, commits: [{ message }] });
const seatSays = (thread, seat, text) => thread.comment("agents", signedText(text, seat));
const quote = (text) => console.log(text.replace(/^/gm, "    | "));

console.log("== Who wrote it");
quote(byClaude("Add paging"));
const paging = await step("An agent opens a pull request with that commit, unmodified.", () => open("paging"));
merge(paging);
const search = await step("Its next commit leaks a conversation link.", () =>
  open("search", `${byClaude("Add search")}\nClaude-Session: https://claude.ai/code/session_demo`),
);
quote(search.result(GATES[0]).summary);
merge(search);
await step("It repairs the message.", () => search.amend({ message: byClaude("Add search") }), search);
merge(search);

console.log("\n== Red markers");
const filters = await step("Another pull request is green.", () => open("filters"));
await step(
  "Then CI fails on main.",
  () => repo.runWorkflow({ name: "CI", branch: "main", event: "push", conclusion: "failure" }),
  filters,
);
merge(filters);
const [issue] = repo.issues;
const fix = await step(`The repair is opened. Issue #${issue.number} tracks "${issue.title}".`, () => open("the-fix"));
await step(
  "The lead admits it: /teamgate fix R1 <sha>",
  () => seatSays(issue, "lead", `/teamgate fix R1 ${fix.head}`),
  fix,
);
merge(fix);
await step(
  "An owner clears the marker: /teamgate clear R1 <reason>",
  () => issue.comment("maintainer", "/teamgate clear R1 the fix is in"),
  filters,
);

console.log("\n== Findings");
const review = `/teamgate review ${filters.head}\n\`\`\`yaml\n- title: An empty filter drops every row\n\`\`\``;
await step(
  "A seat of another lab reviews, with one blocking finding.",
  () => seatSays(filters, "codex-reviewer", review),
  filters,
);
await step(
  "The author tries to close it.",
  () => seatSays(filters, "claude", "/teamgate close F1 works for me"),
  filters,
);
quote(filters.comments.at(-1).body.replace(/^<!--.*\n/, ""));
merge(filters);
await step(
  "The author pushes a fix.",
  () => filters.push({ message: byClaude("Keep rows when the filter is empty") }),
  filters,
);
await step(
  "The finder closes it.",
  () => seatSays(filters, "codex-reviewer", `/teamgate close F1 ${filters.head} fixed`),
  filters,
);
merge(filters);

console.log("\n== Review bots");
const pages = await step("Another pull request is green.", () =>
  repo.openPull({ head: "pages", commits: [{ message: byClaude("Add pages"), files: { "pages.ts": "i < last\n" } }] }),
);
const finding = rabbit.finding("Major", "The last page is dropped.");
const thread = await step(
  "CodeRabbit comments on a line.",
  () => pages.inline(RABBIT, { path: "pages.ts", line: 1, body: finding }),
  pages,
);
await step("The author presses Resolve conversation.", () => thread.resolve("agents"), pages);
quote(pages.comments[0].body.match(/^- F1.*/m)[0]);
merge(pages);
await step(
  "The author pushes a fix, and CodeRabbit marks its finding as addressed.",
  () => {
    pages.push({ message: byClaude("Keep the last page"), files: { "pages.ts": "i <= last\n" } });
    thread.comment.edit(finding + rabbit.addressed);
  },
  pages,
);
merge(pages);

await app.stop();
await github.close();
