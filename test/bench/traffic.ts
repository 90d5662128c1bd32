import { createHash } from "node:crypto";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";

const SETTINGS = "{ suites: [CI], policies: { review-count: 1, done: { change: [Lint] }, stall-after: 24h } }";

export function seeded(seed) {
  let draws = 0;
  return () => createHash("sha1").update(`${seed} ${draws++}`).digest().readUInt32BE(0) / 2 ** 32;
}

/** A busy repository. It notes each command and each failed run, as the ledger must end up with all of them. */
export function traffic(github, size, random) {
  const repo = github.createRepo("acme/web", {
    files: { ".github/team.yaml": TEAM_FILE, ".github/teamgate.yml": SETTINGS },
  });
  const desk = repo.openIssue({ title: "Markers" });
  const [pulls, sources] = [[], []];
  let reds = 0;
  let current = null;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const say = (thread, seat, text) => {
    const { id } = seat ? thread.comment("agents", signedText(text, seat)) : thread.comment("maintainer", text);
    sources.push(`comment:${id}:`);
  };
  const message = () => (random() < 0.85 ? signedCommit("Work") : "Unsigned");
  const open = () =>
    pulls.push(
      repo.openPull({ head: `work-${pulls.length}`, body: signedText("A change."), commits: [{ message: message() }] }),
    );

  const weighted = [
    [40, (pr) => pr.push({ message: message() })],
    [20, (pr) => pr.edit({ body: random() < 0.8 ? signedText(`Take ${random()}`) : "No signature" })],
    [30, (pr) => say(pr, "gemini", `/teamgate finding ${pick(["blocking", "advisory"])} Drops a row`)],
    [20, (pr) => say(pr, pick(["gemini", "claude"]), `/teamgate close all ${pr.head} dealt with`)],
    [20, (pr) => say(pr, "codex-reviewer", `/teamgate review ${pr.head}`)],
    [5, (pr) => say(pr, null, `/teamgate waive signatures ${pr.head} imported as it was`)],
    [15, (pr) => pr.approve("maintainer")],
    [40, (pr) => repo.postStatus({ sha: pr.head, context: "Lint", state: pick(["success", "success", "failure"]) })],
    [5, (pr) => pr.close()],
    [4, () => pick(pulls.filter(({ state }) => state === "closed"))?.reopen()],
    [1, () => repo.commit("main", { message: signedCommit("Land") })],
  ].flatMap(([weight, act]) => Array(weight).fill(act));

  return {
    repo,
    sources,
    act() {
      const live = pulls.filter(({ state }) => state === "open");
      if (live.length < size && (live.length === 0 || random() < 0.15)) return void open();
      // Events come in bursts on one pull request, as they do when an agent works. That is also where jobs race.
      if (current?.state !== "open" || random() < 0.2) current = pick(live);
      pick(weighted)(current);
    },
    /** Main goes red, or is cleared, in turn. */
    flip() {
      if (reds++ % 2 === 1) return say(desk, null, `/teamgate clear R${reds / 2} understood`);
      // On a commit of its own: a later run on the same one would rightly replace a failure not yet read.
      repo.commit("main", { message: signedCommit("Break") });
      sources.push(`run:${repo.runWorkflow({ conclusion: "failure" }).id}:`);
    },
  };
}
