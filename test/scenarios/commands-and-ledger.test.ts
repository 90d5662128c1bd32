import { expect, it } from "vitest";
import { lineOf } from "../../core/ledger/events.js";
import { checkpointOf, foldMarkers } from "../../core/ledger/marker-log.js";
import { segmentPath, threadPath } from "../../core/ledger/paths.js";
import { ownHeader, transact } from "../../core/ledger/transact.js";
import { TEAMGATE } from "../../core/policy/actor.js";
import { secondWorker } from "../support/second-worker.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, replies, throughBoth } from "../support/world.js";

const LEDGER = "teamgate/ledger";
const MARKERS = segmentPath(0);
const STAMP = { v: 1, at: "2020-01-01T00:00:00Z", actor: TEAMGATE, commit: null, source: "test" };

const reasons = (world, type) => world.events().flatMap((event) => (event.type === type ? [event.reason] : []));
const raising = (number, branch) => ({
  ...STAMP,
  type: "marker.raised",
  marker: `R${number}`,
  branch,
  suite: null,
  reason: `cause ${number}`,
  url: null,
});
const textOf = (events) => `${events.map(lineOf).join("\n")}\n`;
const tamper = ({ repo }, files) => repo.commit(LEDGER, { from: null, files, by: "maintainer" });

throughBoth("comment commands", (start, host) => {
  it("runs a command whose webhook was lost, once, and none that is quoted, edited or an outsider's", async () => {
    const world = await start();
    const pr = await world.open({ fork: "outsider" });
    const hidden = ["> /teamgate red main a", "```\n/teamgate red main b\n```", "<!--\n/teamgate red main c\n-->"];
    const silent = [pr.comment("maintainer", hidden.join("\n\n")), pr.comment("passer-by", "/teamgate help")];
    silent.push(pr.comment("outsider", "/teamgate red main d\n/teamgate nonsense"));
    pr.comment("maintainer", "Looks fine").edit("/teamgate red main e", "agents");
    await world.settle();
    expect(world.repo.tip(LEDGER)).toBeUndefined();
    expect(silent.flatMap(({ reactions }) => reactions)).toEqual([]);
    expect(replies(pr)).toEqual([expect.stringContaining("was edited")]);

    const lost = pr.comment("maintainer", "\uFEFF/TeamGate RED main @all SECRET-1\r\nThanks\r\n");
    world.github.outbox.take();
    const recheck = await world.say(pr, "outsider", "/teamgate recheck");
    expect([lost.reactions, recheck.reactions]).toEqual([["+1"], ["+1"]]);
    lost.edit("Moved down:\n/teamgate red main again");
    await world.say(pr, "outsider", "/teamgate help");
    await world.resync();
    expect(reasons(world, "marker.raised")).toEqual(["[withheld]"]);
    expect(replies(pr).slice(1)).toEqual([expect.stringContaining("/teamgate claim <R1>")]);
    expect(pr.result(RED_MARKER).state).toBe("failure");
  });

  it("knows who is speaking", async () => {
    const collaborators = { maintainer: "admin", agents: "admin", opener: "maintain", writer: "write" };
    const settings = 'shared: [agents]\nlogins: { lead: "lead-app[bot]" }';
    const world = await start({ settings, repo: { collaborators } });
    const pr = await world.open({ by: "opener", head: "topic" });
    const refusalOf = async (login, ending, marker = "R1") => {
      const text = `/teamgate red topic cause\n/teamgate clear ${marker} why`;
      pr.comment(login, ending(text));
      await world.settle();
      const last = world.events().findLast(({ type }) => type.startsWith("command."));
      return last.why ?? last.actor;
    };
    const plain = (text) => text;
    expect(await refusalOf("writer", (text) => `${text}\n\nOwner: writer`)).toContain("Only an owner or the lead");
    expect(await refusalOf("agents", plain)).toContain("Agents use this account");
    expect(await refusalOf("opener", (text) => `${text}\n\nOwner: maintainer`)).toContain("Agents use this account");
    expect(await refusalOf("maintainer", (text) => signedText(text, "codex"))).toContain("Only an owner or the lead");
    expect(await refusalOf("maintainer", (text) => `${signedText(text)}\n\nPS`)).toContain("last line");
    expect(await refusalOf("maintainer", signedCommit)).toContain("a commit's signature");
    expect(await refusalOf("agents", (text) => signedText(text, "lead"))).toContain("may not sign as that seat");
    expect(await refusalOf("lead-app[bot]", (text) => signedText(text, "lead"))).toMatchObject({
      seats: ["lead"],
      owner: false,
      trust: "verified",
    });
    expect(await refusalOf("opener", (text) => `${text}\r\n\r\nowner: @Opener \r\n`, "R2")).toMatchObject({
      as: "person",
      owner: true,
      trust: "declared",
    });
  });

  it("keeps a refusal final, and keeps a late command from a marker raised after it", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const pr = await world.open();
    await world.say(pr, "maintainer", "/teamgate clear R1 too soon");
    pr.comment("maintainer", "/teamgate clear R1 lost on the way");
    world.github.outbox.take();
    world.github.clock.advance(60_000);
    world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    await world.say(pr, "maintainer", "/teamgate recheck");
    expect(replies(pr)).toEqual(Array(2).fill(expect.stringContaining("R1 is not open")));
    expect(pr.result(RED_MARKER).state).toBe("failure");
  });

  it("refuses nothing for a fault of GitHub's, or for a push that it had not seen", async () => {
    const world = await start();
    const pr = await world.open({ head: "topic" });
    world.github.faults.fail("/git/ref/heads/topic", { status: 403, message: "Try later" });
    const both = await world.say(pr, "maintainer", "/teamgate red topic flaky\n/teamgate claim R1");
    expect([both.reactions, replies(pr)]).toEqual([[], []]);

    const held = world.github.faults.hold(`/issues/${pr.number}/comments`);
    const slow = world.say(pr, "maintainer", "/teamgate recheck");
    await held.reached;
    pr.comment("maintainer", `/teamgate waive review ${pr.push({ message: signedCommit("More") })} agreed`);
    pr.comment("maintainer", `/teamgate waive signatures ${pr.head} agreed`);
    held.release();
    await slow;
    expect([both.reactions, replies(pr)]).toEqual([["+1"], []]);
    expect(reasons(world, "waiver.granted")).toHaveLength(2);
  });

  it("records a command once when the answer to the write is lost, and never acknowledges a failed write", async () => {
    const world = await start();
    const { repo, github } = world;
    const pr = await world.open({ head: "topic" });
    github.faults.fail(/^POST .*\/git\/refs$/, { status: 502, after: true });
    await world.say(pr, "maintainer", "/teamgate red topic one");
    expect(repo.tip("refs/teamgate/anchor")).toBe(repo.tip(LEDGER));
    github.faults.fail("createCommitOnBranch", { reset: true, after: true });
    await world.say(pr, "maintainer", "/teamgate red topic two");

    github.faults.fail("createCommitOnBranch", { type: "FORBIDDEN", message: "Repository rule violations found" });
    const refused = await world.say(pr, "maintainer", "/teamgate red topic three");
    expect(refused.reactions).toEqual([]);
    await secondWorker(world, host).run({ kind: "pull", number: pr.number });
    expect(reasons(world, "marker.raised")).toEqual(["one", "two", "three"]);
    expect(reasons(world, "marker.repeated")).toEqual([]);
  });
});

throughBoth("the ledger", (start) => {
  it("is undecided on a damaged line, writes nothing over it, and is repaired by an owner's comment", async () => {
    const world = await start();
    const { repo, github } = world;
    const [pr, other] = [await world.open(), await world.open()];
    await world.say(pr, "maintainer", "/teamgate red main broken");
    const damaged = `${repo.read(LEDGER, MARKERS)}{"SECRET-1\n`;
    tamper(world, { [MARKERS]: damaged });
    github.calls.reset();
    await world.settle();
    expect(github.calls.total, "a push to the ledger causes no work").toBe(0);

    const clear = await world.say(pr, "maintainer", "/teamgate clear R1 mended");
    expect(pr.result(RED_MARKER)).toMatchObject({
      state: "error",
      title: expect.stringContaining(`${MARKERS}, line 3`),
    });
    expect(pr.result(REVIEW).state).toBe("success");
    expect(replies(pr)).toEqual([expect.stringContaining("cannot run yet")]);
    await world.say(other, "maintainer", `/teamgate waive red-marker ${other.head} urgent`);
    expect(other.result(RED_MARKER).title).toMatch(/^Waived by maintainer/);
    await world.say(pr, "lead", "/teamgate repair");
    expect(repo.read(LEDGER, MARKERS)).toBe(damaged);

    await world.say(pr, "maintainer", "/teamgate repair");
    expect(repo.read(LEDGER, `quarantine/${MARKERS}.txt`)).toBe('{"SECRET-1\n');
    expect(world.events().filter(({ type }) => type === "ledger.repaired")).toMatchObject([
      { actor: { login: "maintainer" }, quarantined: [{ file: MARKERS, line: 3 }] },
    ]);
    expect([clear.reactions, pr.result(RED_MARKER).state]).toEqual([["+1"], "success"]);
  });

  it("leaves a newer release's event alone, and only its own pull request undecided", async () => {
    const world = await start();
    const [pr, other] = [await world.open(), await world.open()];
    const newer = `${JSON.stringify({ ...STAMP, v: 3, type: "finding.escalated" })}\n`;
    tamper(world, { [threadPath(pr.number)]: newer });
    await world.say(pr, "maintainer", "/teamgate repair");
    await world.resync();
    expect(pr.result(REVIEW).title).toContain(`${threadPath(pr.number)}, line 1, is from a newer Teamgate`);
    expect(world.repo.read(LEDGER, threadPath(pr.number))).toBe(newer);
    expect([pr.merge().merged, other.merge().merged]).toEqual([false, true]);
  });

  it("names a branch that stands in its way, and runs the command once that is gone", async () => {
    const world = await start();
    const pr = await world.open();
    world.repo.commit("teamgate");
    const finding = await world.say(pr, "gemini", "/teamgate finding Wrong");
    expect(world.explanation(pr, REVIEW)).toMatch(/Undecided[\s\S]*rename or delete the branch teamgate/);
    world.repo.deleteBranch("teamgate");
    await world.say(pr, "maintainer", "/teamgate recheck");
    expect([finding.reactions, pr.result(REVIEW).title]).toEqual([["+1"], expect.stringContaining("1 blocking")]);
  });

  it("takes a deleted branch for undecided, not empty, and restores all of it", async () => {
    const world = await start();
    const [pr, other] = [await world.open(), await world.open()];
    await world.say(pr, "maintainer", "/teamgate red main broken");
    const before = world.events();
    world.repo.deleteBranch(LEDGER);
    await world.resync();
    expect(other.result(RED_MARKER)).toMatchObject({ state: "error", title: expect.stringContaining("was deleted") });
    expect(world.repo.tip(LEDGER)).toBeUndefined();

    await world.say(world.repo.issues[0], "maintainer", "/teamgate repair");
    expect(world.events()).toEqual(expect.arrayContaining([...before, expect.objectContaining({ restored: true })]));
    expect(other.result(RED_MARKER).title).toMatch(/^R1: /);
  });

  it("carries open markers into a new segment, and folds its checkpoint again when that is damaged", async () => {
    const world = await start();
    const pr = await world.open({ head: "topic" });
    const repeat = { ...STAMP, type: "marker.repeated", marker: "R7", latest: false, url: null };
    tamper(world, { [MARKERS]: textOf([raising(7, "topic"), ...Array(499).fill(repeat)]) });
    await world.say(pr, "maintainer", "/teamgate red topic another");
    expect(pr.result(RED_MARKER).title).toMatch(/^R7, R8: /);

    tamper(world, { [segmentPath(1)]: world.repo.read(LEDGER, segmentPath(1)).slice(1) });
    await world.say(pr, "maintainer", "/teamgate repair");
    expect(world.repo.read(LEDGER, `quarantine/${segmentPath(1)}.txt`)).toContain("marker.checkpoint");
    expect(pr.result(RED_MARKER).title).toMatch(/^R7, R8: /);
  });
});

it("loses and duplicates nothing among twenty racing writers, the first write included", async () => {
  const world = await openWorld("Action", { github: { contract: false } });
  const numbers = Array.from({ length: 20 }, (_, index) => index + 1);
  const write = (number) => {
    const worker = secondWorker(world, "Action");
    return transact(worker.repo.ledger, async (ledger) => {
      const { last } = await ledger.markers();
      await ledger.addMarkerEvent({ ...raising(last + 1, "main"), ...ownHeader(worker, null, `writer ${number}`) });
    });
  };
  await Promise.all(numbers.map(write));
  expect(world.events().map(({ marker }) => marker)).toEqual(numbers.map((number) => `R${number}`));
  expect(new Set(world.events().map(({ source }) => source)).size).toBe(20);
  expect(world.repo.log(LEDGER)).toHaveLength(20);
  expect(world.repo.tip("refs/teamgate/anchor")).toBe(world.repo.tip(LEDGER));
});

it("judges a pull request with the same calls after 100,000 events", async () => {
  const world = await openWorld("Action", { github: { contract: false } });
  const pr = await world.open();
  const callsOfJudging = async () => {
    world.github.calls.reset();
    await secondWorker(world, "Action").run({ kind: "pull", number: pr.number });
    const routes = world.github.calls.list.filter(({ method }) => method === "GET").map(({ route }) => route);
    return routes.sort();
  };
  const opening = checkpointOf(foldMarkers([raising(1, "main")]), STAMP);
  tamper(world, { [MARKERS]: textOf([opening]) });
  const young = await callsOfJudging();

  const full = textOf([opening, ...Array(499).fill({ ...STAMP, type: "marker.claimed", marker: "R1" })]);
  const thread = textOf(Array(100).fill({ ...STAMP, type: "command.accepted", command: "claim" }));
  const segments = Array.from({ length: 100 }, (_, index) => [segmentPath(index), full]);
  const threads = Array.from({ length: 500 }, (_, index) => [threadPath(100 + index * 37), thread]);
  tamper(world, Object.fromEntries([...segments, ...threads]));
  const old = await callsOfJudging();
  expect(new Set(old)).toEqual(new Set(young));
  expect(old.length).toBeLessThanOrEqual(young.length);
  expect(world.github.calls.matching("/contents/markers/").map(({ path }) => path.slice(-10))).toEqual(["0099.jsonl"]);
  expect(pr.result(RED_MARKER).state).toBe("failure");
});
