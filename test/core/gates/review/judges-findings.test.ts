import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { Refusal } from "../../../../core/base/failure.js";
import { readComment } from "../../../../core/commands/read-comment.js";
import { authorsOf } from "../../../../core/context/rules/authors.js";
import { reviewEvents } from "../../../../core/gates/review/rules/command-events.js";
import { blocks, findingsOf } from "../../../../core/gates/review/rules/findings.js";
import { readFindingsFile } from "../../../../core/gates/review/rules/findings-file.js";
import { coverageOf } from "../../../../core/gates/review/rules/reviewers.js";
import { foldThread } from "../../../../core/ledger/thread-record.js";
import { commenterOf } from "../../../../core/policy/commenter.js";
import { policyFrom } from "../../../support/policy.js";
import { signedCommit, signedText, TEAM_FILE } from "../../../support/team.js";

const LABS = { lead: "anthropic", claude: "anthropic", codex: "openai", "codex-reviewer": "openai", gemini: "google" };
const SEATS = Object.keys(LABS);
const policyWith = (policies) => policyFrom(TEAM_FILE, `policies: { ${policies} }`);

/** A pull request in memory, from the text of its comments to its findings. The account `agents` is an admin. */
function pullUnder(policy) {
  const { policies } = policy.settings;
  const [events, signers, changes] = [[], [], []];
  let patch = 0;
  const facts = () => {
    const commits = signers.map((seat) => ({
      message: signedCommit("Work", seat),
      authorLogin: "agents",
      parentCount: 1,
    }));
    const authors = authorsOf({ body: signedText("Work", signers[0]), opener: "agents" }, commits, policy);
    return { authors, policies, isCurrent: ({ whole }) => whole === `${patch}` };
  };
  const pull = {
    signers,
    head: (back = 0) => (changes.at(-1 - back) ?? changes[0]).head,
    /** `samePatch` is a new head, and perhaps a new author, for the same change. */
    push(seat = "claude", samePatch = false) {
      signers.push(seat);
      if (!samePatch) patch += 1;
      const head = `${changes.length}`.padStart(40, "a");
      changes.push({ head, branch: "main", whole: `${patch}`, reviewed: `${patch}` });
    },
    say(seat, words) {
      const text = seat ? signedText(`/teamgate ${words}`, seat) : `/teamgate ${words}`;
      const account = { login: "agents", isBot: false };
      const { actor, whyUnidentified } = commenterOf({ account, role: "maintain", text, openedByAgent: true }, policy);
      const command = readComment(text)[0].command.args;
      if (command.why) throw new Error(command.why);
      if (whyUnidentified) return;
      const header = { v: 1, at: "2026-01-01T00:00:00Z", actor, commit: pull.head(), source: `${events.length}` };
      const named = changes.find(({ head }) => head === command.sha) ?? changes.at(-1);
      const reviewContext = { ...facts(), record: foldThread(events), change: changes.at(-1), named };
      try {
        events.push(...reviewEvents(command, header, reviewContext));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
      }
    },
    /** A review with this many new findings, and then a push. */
    round(count, seat = "gemini", back = 0) {
      const found = Array.from({ length: count }, (_, n) => ({ title: `${events.length}.${n}` }));
      pull.say(seat, `review ${pull.head(back)}\n\`\`\`json\n${JSON.stringify(found)}\n\`\`\``);
      pull.push();
    },
    state() {
      const [record, now] = [foldThread(events), facts()];
      const current = record.reviews.filter(({ change }) => now.isCurrent(change)).map(({ actor }) => ({ actor }));
      return { ...findingsOf(record, now), ...coverageOf(current, [], now.authors, policies) };
    },
  };
  return pull;
}

it("never lets an author close, accept or review, nor its lab close another's finding", async () => {
  const policy = await policyWith(`review-count: 1, accept-with-finding: [${SEATS}]`);
  const seat = fc.constantFrom(...SEATS);
  const words = fc.constantFrom(
    ...["finding One", "finding Two", "review HEAD", "review OLD", "review HEAD\n```yaml\n- title: Three\n```"],
    ...[
      "close F1 x",
      "close F1 F2 x",
      "close all HEAD x",
      "close all OLD x",
      "reopen F1 x",
      "accept F2 x",
      "decline F1 x",
    ],
  );
  const step = fc.oneof(
    { weight: 1, arbitrary: fc.record({ pusher: seat, samePatch: fc.boolean() }) },
    { weight: 8, arbitrary: fc.record({ commenter: fc.option(seat), words }) },
  );
  const seen = { byOtherLab: 0, byOwnLab: 0, accepted: 0, reviewed: 0 };

  const holds = (opener, steps) => {
    const pull = pullUnder(policy);
    pull.push(opener);
    for (const { pusher, samePatch, commenter, words } of steps) {
      if (pusher) pull.push(pusher, samePatch);
      else pull.say(commenter, words.replace("HEAD", pull.head()).replace("OLD", pull.head(1)));

      const { findings, reviewers, reviewsMissing } = pull.state();
      const labs = pull.signers.map((signer) => LABS[signer]);
      const actors = findings.flatMap(({ closure, acceptance }) =>
        [closure?.actor ?? [], acceptance?.actor ?? []].flat(),
      );
      for (const { seats } of [...actors, ...reviewers])
        expect(SEATS.filter((name) => !pull.signers.includes(name))).toContain(seats[0]);
      for (const { closure, finder, acceptance } of findings) {
        const isOwnLab = closure && labs.includes(LABS[closure.actor.seats[0]]);
        if (isOwnLab) expect(closure.actor.seats).toEqual(finder.seats);
        if (closure) seen[isOwnLab ? "byOwnLab" : "byOtherLab"] += 1;
        if (acceptance) seen.accepted += 1;
      }
      if (reviewsMissing > 0) continue;
      expect(labs.every((lab) => reviewers.some(({ seats }) => LABS[seats[0]] !== lab))).toBe(true);
      seen.reviewed += 1;
    }
  };
  fc.assert(fc.property(seat, fc.array(step, { minLength: 10, maxLength: 30 }), holds), { seed: 4, numRuns: 120 });
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(20);
});

describe("the convergence floor", () => {
  it.each([
    ["auto", [9, 8, 7, 6, 5, 4, 3], 6],
    ["auto", [3, 3, 3, 3, 1], 4],
    ["auto", [1, 2, 3, 2, 1], null],
    ["auto", [5, 4, 3, 3, 4], 5],
    ["auto", [2, 2, 0, 0, 1], null],
    ["critical", [0], 1],
    ["suggestion", [3, 3, 3, 3, 3, 3], null],
  ])("under %s, with %j new findings, is critical from round %s on", async (setting, counts, from) => {
    const pull = pullUnder(await policyWith(`review-floor: ${setting}`));
    pull.push();
    for (const [index, count] of counts.entries()) {
      pull.round(count);
      expect(pull.state().floor.critical !== null).toBe(from !== null && index + 1 >= from);
    }
  });

  it("counts no round for an author's review", async () => {
    const pull = pullUnder(await policyWith(""));
    pull.push();
    for (let round = 0; round < 6; round += 1) pull.round(1, "claude");
    expect(pull.state().floor).toEqual({ rounds: 0, critical: null });
  });

  it("counts no round for a review that came after the next push", async () => {
    const pull = pullUnder(await policyWith(""));
    pull.push();
    pull.push();
    for (let round = 0; round < 6; round += 1) pull.round(1, "lead", 1);
    expect(pull.state().floor).toEqual({ rounds: 0, critical: null });
  });

  it("stays critical after a late review", async () => {
    const pull = pullUnder(await policyWith(""));
    pull.push();
    for (const count of [2, 2, 2, 2]) pull.round(count);
    pull.round(5, "codex", 2);
    expect(pull.state().floor).toEqual({ rounds: 4, critical: "new findings did not fall in rounds 3 and 4" });
  });

  it.each([
    ["[fails-closed] [new-surface] Refuses", false],
    ["critical fails-closed new-surface Refuses", false],
    ["suggestion Rename it", false],
    ["[fails-closed] [regression] Refuses", true],
    ["[certifies-falsely] [new-surface] Lies", true],
    ["[fails-closed] Has one axis", true],
    ["[fails-closed] [certifies-falsely] [new-surface] Has both", true],
    ["fails-closed new-surface regression Has both", true],
    ["Quotes [fails-closed] [new-surface]", true],
  ])("when critical, finding %s blocks: %s", async (words, expected) => {
    const pull = pullUnder(await policyWith("review-floor: critical"));
    pull.push();
    pull.say("gemini", `finding ${words}`);
    const [finding] = pull.state().findings;
    expect([blocks(finding), finding.deferred === null]).toEqual([expected, expected]);
  });

  it("keeps the reasons for deferring that programs read", async () => {
    const pull = pullUnder(await policyWith("review-floor: critical"));
    pull.push();
    pull.say("gemini", "finding advisory Unclear");
    pull.say("gemini", "finding [fails-closed] [new-surface] Crashes");
    expect(pull.state().findings.map(({ deferred }) => deferred)).toEqual([
      "advisory at the critical floor",
      "fails closed on new surface, at the critical floor",
    ]);
  });
});

describe("a findings file", () => {
  const redact = (text) => text.replace(/^ *Session: .*$/gm, "[withheld]");
  const read = (text) => readFindingsFile({ path: "found", text, root: "/work" }, redact);
  const sarif = (run) => JSON.stringify({ runs: [{ results: [], ...run }] });

  it("is read inside a Markdown fence", () => {
    expect(read("```yaml\r\n- title: One\r\n```\r\n").inputs).toMatchObject([{ title: "One", severity: "blocking" }]);
  });

  it("gives SARIF's paths relative to the root", () => {
    const physicalLocation = { artifactLocation: { uri: "file:///work/a%20b.ts" }, region: { startLine: 3 } };
    const results = [{ message: { text: "One\nTwo" }, locations: [{ physicalLocation }] }];
    expect(read(sarif({ results })).inputs).toMatchObject([
      { title: "One", body: "Two", severity: "advisory", path: "a b.ts", line: 3 },
    ]);
  });

  it("takes the largest review", () => {
    const full = { title: "A", severity: "advisory", body: "B", path: "c", line: 1, direction: null, baseline: null };
    expect(read(JSON.stringify(Array(200).fill(full), null, 4)).inputs).toHaveLength(200);
  });

  it("reports only the first problem in SARIF", () => {
    expect(read(sarif({ results: [{}, {}] })).problems).toEqual(['found: runs[0].results[0] needs "message"']);
  });

  it.each([
    ["", "is empty"],
    ["```json\n[{}]\n```", 'line 2: [0] needs "title"'],
    ["- title: One\n  Session: 12\n", "line 2: unknown key [withheld]"],
    ["- title: One\nSession: 12\n", "line 2"],
    [JSON.stringify(Array(201).fill({ title: "One" })), "200"],
    ["]".repeat(50_001), "more than 50000 YAML tokens"],
    ["#".repeat(270_000), "larger than 256 KiB"],
    ['{ "runs": [], }', "not valid JSON"],
    [sarif({ results: undefined }), "results"],
    [sarif({ invocations: [{ executionSuccessful: false }] }), "did not finish"],
  ])("is refused whole, with its cause (%#)", (text, cause) => {
    const { inputs, problems } = read(text);
    expect([inputs, problems.join()]).toEqual([[], expect.stringContaining(cause)]);
    expect(problems.join()).not.toContain("Session");
  });
});
