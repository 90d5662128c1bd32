import nock from "nock";
import { expect, it, onTestFinished, vi } from "vitest";
import { openWorld, RED_MARKER, SIGNATURES, throughBoth } from "../support/world.js";

nock.restore();

const LEDGER = "teamgate/ledger";
const RED = "/teamgate red main it is broken";
const markers = (world) => world.events().flatMap(({ type, marker }) => (type === "marker.raised" ? [marker] : []));

throughBoth("a stray 404", (open) => {
  it.each([/contents\/markers\/0000/, /contents\/markers$/])("on %s hides no marker and loses none", async (path) => {
    const world = await open();
    const pr = await world.open();
    await world.say(pr, "maintainer", RED);
    // A commit by someone else, so that nothing is cached.
    world.repo.commit(LEDGER, { message: "Note", files: { "note.txt": "x\n" } });
    world.github.faults.fail(path, { status: 404 });
    await world.say(pr, "maintainer", `${RED} twice over`);
    expect([markers(world), pr.result(RED_MARKER).state]).toEqual([["R1", "R2"], "failure"]);
  });

  it("on the team file lets no unsigned commit pass", async () => {
    const world = await open({ settings: "suites: [CI]" });
    world.github.faults.fail(/contents\/.github\/team.yaml/, { status: 404 });
    const pr = await world.open({ commits: [{ message: "Unsigned" }] });
    expect(pr.result(SIGNATURES).state).toBe("failure");
  });

  it("on the default branch does not switch the gates off", async () => {
    const world = await open();
    world.github.faults.fail(/git\/ref\/heads\/main/, { status: 404 });
    expect((await world.open()).result(SIGNATURES).state).toBe("success");
  });
});

throughBoth("the ledger", (open) => {
  it.each(["first", "later"])("blocks though its ref lags behind the %s write", async (write) => {
    const world = await open({ settings: "suites: [CI]" });
    const pr = await world.open();
    if (write === "later") await world.say(pr, "gemini", "/teamgate finding advisory Long");
    world.github.lags.start("ref", { only: LEDGER });
    world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    expect(pr.result(RED_MARKER).state).toBe("failure");
  });

  it("has a marker dated in month 13 quarantined by a repair", async () => {
    const world = await open();
    const pr = await world.open();
    await world.say(pr, "maintainer", RED);
    const text = world.repo.read(LEDGER, "markers/0000.jsonl").replace(/"at":"(\d{4})-\d\d/, '"at":"$1-13');
    world.repo.commit(LEDGER, { message: "Edit", files: { "markers/0000.jsonl": text } });
    await world.say(pr, "maintainer", "/teamgate repair");
    expect(world.repo.read(LEDGER, "quarantine/markers/0000.jsonl.txt")).toMatch(/"at":"\d{4}-13/);
  });
});

it("asks its own host for a new token when the old one was revoked", async () => {
  nock.activate();
  nock.disableNetConnect();
  nock.enableNetConnect("127.0.0.1");
  onTestFinished(() => {
    vi.useRealTimers();
    nock.enableNetConnect();
    nock.restore();
  });
  const world = await openWorld("App");
  await world.open();
  // Octokit waits for a token that is under five seconds old to start working.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 6000, shouldAdvanceTime: true });
  world.github.revokeTokens();
  expect((await world.open()).result(SIGNATURES).state).toBe("success");
});

it("gives up a token request that hangs, and is unhealthy until one is answered", async () => {
  const world = await openWorld("App");
  const health = async () => (await fetch(`${world.runner.url}/healthz`)).json();
  const timeout = new AbortController();
  const spy = vi.spyOn(AbortSignal, "timeout").mockReturnValueOnce(timeout.signal);
  onTestFinished(() => spy.mockRestore());
  const [hung, retried] = [world.github.faults.hold("access_tokens"), world.github.faults.hold("access_tokens")];
  const opened = world.open();
  await hung.reached;
  timeout.abort();
  await retried.reached;
  expect(await health()).toEqual({ status: "no-token" });
  retried.release();
  expect([(await opened).result(SIGNATURES).state, await health()]).toEqual(["success", { status: "ok" }]);
});
