import { expect, it } from "vitest";
import { signedCommit, TEAM_FILE } from "../support/team.js";
import { REVIEW, replies, SIGNATURES, throughBoth } from "../support/world.js";

const ANY = "attribution: any\n";
const BY_CLAUDE = "Cache the listing\n\nCo-Authored-By: Claude Sonnet 5 <noreply@anthropic.com>\n";
const NEWER = "Work\n\nAgent: Claude Opus 5.1 · implementer\n";
const unsigned = (message, more) => ({ body: "A change.", commits: [{ message }], ...more });

throughBoth("attribution: any", (start) => {
  it("passes what agents, people and bots write unchanged, and says who wrote what", async () => {
    const world = await start({ settings: ANY });
    const pr = await world.open({
      body: "",
      commits: [
        { message: BY_CLAUDE },
        { message: "Rename", committer: { name: "Cursor Agent", email: "cursoragent@cursor.com" } },
        { message: "Fix a typo", author: "maintainer" },
        { message: NEWER },
      ],
    });
    expect(pr.result(SIGNATURES)).toMatchObject({ state: "success", title: expect.stringContaining("Claude (1)") });
    expect(world.explanation(pr, SIGNATURES)).toMatch(
      /`Cache the listing`: `Claude`\n.*`Rename`: `Cursor`\n.*`Fix a typo`: `maintainer`\n.*`Claude Opus 5.1 · implementer`/,
    );
  });

  it("still refuses forbidden text, and a model that the team does not have", async () => {
    const world = await start({ settings: ANY });
    const pr = await world.open(unsigned("Work\n\nAgent: Grok 9 · implementer"));
    expect(pr.result(SIGNATURES).state).toBe("failure");
    pr.amend({ message: `${BY_CLAUDE}Claude-Session: 1` });
    await world.settle();
    expect(pr.result(SIGNATURES).state).toBe("failure");
  });

  it("takes no review from the lab that a branch's prefix names", async () => {
    const world = await start({ settings: `${ANY}policies: { review-count: 1 }` });
    const pr = await world.open(unsigned("Work", { head: "codex/search" }));
    await world.say(pr, "codex-reviewer", `/teamgate review ${pr.head}`);
    expect(pr.result(REVIEW).state).not.toBe("success");
    await world.say(pr, "claude", `/teamgate review ${pr.head}`);
    expect(pr.result(REVIEW).state).toBe("success");
  });

  it("keeps an agent the author of a finding after its mark is amended away", async () => {
    const world = await start({ settings: ANY });
    const pr = await world.open(unsigned(BY_CLAUDE));
    await world.say(pr, "gemini", "/teamgate finding drops the last page");
    pr.amend({ message: "Cache the listing" });
    await world.settle();
    await world.say(pr, "lead", `/teamgate close F1 ${pr.head} it is fine`);
    expect(replies(pr).at(-1)).toContain("An author cannot");
    await world.say(pr, "codex", `/teamgate close F1 ${pr.head} it is fixed`);
    expect(pr.result(REVIEW).state).toBe("success");
  });

  it("does not take the opener's unsigned comment for an owner's, even where nothing is marked", async () => {
    const world = await start({ settings: ANY });
    const pr = await world.open(unsigned("Work", { by: "maintainer" }));
    await world.say(pr, "gemini", "/teamgate finding drops the last page");
    await world.say(pr, "maintainer", "/teamgate accept F1 later");
    expect(pr.result(REVIEW).state).toBe("failure");
    await world.say(pr, "maintainer", "/teamgate accept F1 later\n\nOwner: maintainer");
    expect(pr.result(REVIEW).state).toBe("success");
  });
});

throughBoth("a refused signature", (start) => {
  it("that names a newer model gets the line for the team file, which makes it pass", async () => {
    const world = await start();
    const pr = await world.open({ commits: [{ message: NEWER }] });
    const explanation = world.explanation(pr, SIGNATURES);
    expect(explanation).not.toContain("Agent: Claude Opus 5 ·");
    const [line] = /^- \{ name: .*$/m.exec(explanation);
    world.repo.commit("main", { files: { ".github/team.yaml": `${TEAM_FILE}  ${line}\n` } });
    await world.resync();
    expect(pr.result(SIGNATURES).state).toBe("success");
  });

  it("tells a person not to sign as an agent, and tells a bot's owner about unsigned", async () => {
    const world = await start();
    const person = await world.open(unsigned("Fix a typo", { by: "agents" }));
    expect(world.explanation(person, SIGNATURES)).toContain("A person never signs as an agent");

    const bot = await world.open(unsigned("Release 2.0", { by: "release-please[bot]" }));
    const explanation = world.explanation(bot, SIGNATURES);
    expect(explanation).toContain('unsigned: ["dependabot[bot]","renovate[bot]","release-please[bot]"]');
    expect(explanation).not.toContain("Agent:** Claude");
  });
});

throughBoth("a change to the team file", (start) => {
  it("is told which open pull requests it would fail, with the retired lines that prevent it", async () => {
    const world = await start();
    const [old] = [await world.open(), await world.open({ seat: "codex" })];
    const files = { ".github/team.yaml": TEAM_FILE.replaceAll('"5"', '"5.1"') };
    const pr = await world.open({ seat: "codex", files });
    const explanation = world.explanation(pr, REVIEW);
    expect(pr.result(REVIEW).title).toContain("Merging this would fail 1 open pull request.");
    expect(explanation).toContain(`would fail it: #${old.number}.`);
    const [retired] = /^retired:\n( {2}- .*\n)+/m.exec(explanation);
    expect(retired).toBe('retired:\n  - { role: implementer, model: Claude Opus, version: "5", vendor: anthropic }\n');

    pr.push({ message: signedCommit("Retire the old seat", "codex"), files: { ".github/teamgate.yml": retired } });
    await world.settle();
    expect(world.explanation(pr, REVIEW)).not.toContain("would fail");
  });
});
