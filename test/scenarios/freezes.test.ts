import { expect, it, onTestFinished, vi } from "vitest";
import { startApp } from "../support/hosts.js";
import { openWorld, RED_MARKER, replies, throughBoth } from "../support/world.js";

const HOUR = 3_600_000;
const endings = (world) => world.events().flatMap(({ type, how }) => (type === "marker.cleared" ? how : []));

throughBoth("a freeze", (start) => {
  it("stops merges without blame, admits an exception, and ends on time", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const [earlier, pr, exception] = [await world.open(), await world.open(), await world.open()];
    earlier.merge();
    await world.say(pr, "lead", "/teamgate freeze main for 2 hours cutting the release");
    expect(pr.result(RED_MARKER).title).toMatch(/^R1: main is frozen until .* UTC: cutting the release/);
    expect(pr.merge().merged).toBe(false);
    const [issue] = world.repo.issues;
    expect(issue.title).toBe("R1: main is frozen");
    expect(issue.body).not.toMatch(/#\d|is red|claim/);

    await world.say(exception, "lead", "/teamgate fix R1");
    expect(exception.result(RED_MARKER).title).toBe("Admitted as an exception to R1");
    world.github.clock.advance(1.9 * HOUR);
    await world.resync();
    expect(pr.result(RED_MARKER).state).toBe("failure");

    world.github.clock.advance(0.11 * HOUR);
    await world.open();
    expect([endings(world), issue.state, pr.merge().merged]).toEqual([["expired"], "closed", true]);
  });

  it("lasts until it is cleared when it has no duration, and is not for everyone", async () => {
    const world = await start();
    const pr = await world.open();
    await world.say(pr, "gemini", "/teamgate freeze main mine");
    await world.say(pr, "lead", "/teamgate freeze main for two hours a release");
    expect(replies(pr)).toEqual([expect.stringContaining("Only an owner"), expect.stringContaining("such as 90m")]);

    await world.say(pr, "lead", "/teamgate freeze main for the audit");
    world.github.clock.advance(1000 * HOUR);
    await world.resync();
    expect(pr.result(RED_MARKER).title).toContain("main is frozen: for the audit");
    await world.say(pr, "lead", "/teamgate clear R1 done");
    expect(pr.result(RED_MARKER).state).toBe("success");
  });
});

it.each([
  ["a suite's result", ({ repo }) => repo.runWorkflow({ conclusion: "success" })],
  ["a command on an issue", ({ repo }) => repo.issues[0].comment("maintainer", "/teamgate help")],
])("has the Action end a freeze in its run for %s", async (_, act) => {
  const world = await openWorld("Action", { settings: "suites: [CI]" });
  const pr = await world.open();
  await world.say(pr, "lead", "/teamgate freeze main for 1h a release");
  world.github.clock.advance(HOUR + 60_000);
  act(world);
  await world.settle();
  expect([endings(world), pr.result(RED_MARKER).state]).toEqual([["expired"], "success"]);
});

it("ends a freeze with no event to prompt it, after the App has restarted", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  await world.say(pr, "lead", "/teamgate freeze main for 1h a release");
  await world.runner.stop();
  world.github.clock.advance(HOUR - 4000);
  const app = await startApp(world.github);
  onTestFinished(() => app.stop());
  await app.service.scheduler.resyncAll();
  await vi.waitFor(() => expect(pr.result(RED_MARKER).state).toBe("success"), { timeout: 20_000 });
  await app.handle();
  expect(endings(world)).toEqual(["expired"]);
});

it.each([
  ["frozen", "blue", []],
  ["red", "red", ["/teamgate red main a release"]],
])("shows a frozen branch as %s on its badge and page", async (word, color, more) => {
  const world = await openWorld("App", { settings: "badges: public" });
  await world.say(await world.open(), "lead", ["/teamgate freeze main for 1d a release", ...more].join("\n"));
  const get = (path) => fetch(`${world.runner.url}${path}`);
  const badge = await (await get("/badge/acme/web/branch/main.json")).json();
  expect(badge).toMatchObject({ color, message: expect.stringMatching(`^${word} `) });
  const page = await (await get("/status/acme/web")).text();
  expect(page).toContain(`<code>main</code><span class="state ${word}">`);
  expect(page).toContain('<rect class="frozen"');
});
