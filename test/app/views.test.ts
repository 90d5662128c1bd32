import { execaSync } from "execa";
import { chromium } from "playwright-core";
import { expect, it, onTestFinished } from "vitest";
import { signedCommit } from "../support/team.js";
import { openWorld } from "../support/world.js";

const DAY = 86_400_000;
const CHROMIUM = execaSync("sh", ["-c", "command -v chromium"], { reject: false }).stdout;
const ROUTES = [
  "/badge/NAME/branch/main.svg",
  "/badge/NAME/branch/main.json",
  "/badge/NAME/pull/1.svg",
  "/status/NAME",
];

async function get(world, path) {
  const response = await fetch(`${world.runner.url}${path}`);
  const { date: _, ...headers } = Object.fromEntries(response.headers);
  return { status: response.status, headers, body: await response.text() };
}
const badge = async (world, path) => JSON.parse((await get(world, `/badge/acme/web/${path}.json`)).body);
const everyView = (world, name) => Promise.all(ROUTES.map((route) => get(world, route.replace("NAME", name))));

it("turns a branch's and a pull request's badge red and green again", async () => {
  const world = await openWorld("App");
  const pr = await world.open({ head: "fix/<b>&é" });
  expect(await badge(world, "branch/main")).toEqual({
    schemaVersion: 1,
    label: "main",
    message: "green",
    color: "brightgreen",
  });

  await world.say(pr, "agents", "/teamgate red main the build is broken");
  expect((await badge(world, "branch/main")).message).toMatch(/^red since \d{4}-\d\d-\d\d \d\d:\d\d UTC$/);
  expect(await badge(world, "pull/1")).toMatchObject({
    message: "signatures passed | review passed | red-marker refused",
    color: "red",
  });

  await world.say(pr, "maintainer", "/teamgate clear R1 mended");
  expect((await badge(world, "pull/1")).color).toBe("brightgreen");
  const svg = await get(world, `/badge/ACME/Web/branch/${encodeURI(pr.branch)}.svg?cache=1`);
  expect(svg).toMatchObject({
    status: 200,
    headers: { "cache-control": "no-cache", "content-type": "image/svg+xml; charset=utf-8" },
  });
  expect(svg.body).toContain("fix/&lt;b&gt;&amp;é: green");
  for (const missing of ["branch/mian", "branch/%E0%A4", "pull/99"])
    expect((await badge(world, missing)).message).toBe("not found");
});

it("is never green while the ledger cannot be read", async () => {
  const world = await openWorld("App");
  await world.say(await world.open(), "agents", "/teamgate red main broken");
  world.repo.deleteBranch("teamgate/ledger");
  await world.settle();
  expect((await badge(world, "branch/main")).message).toBe("undecided");
  expect((await get(world, "/status/acme/web")).body).toContain("teamgate/ledger was deleted");
});

it.each([
  ["a private repository", { repo: { private: true } }, false],
  [
    "a private repository that GitHub fails to read",
    { repo: { private: true }, settings: "badges: public", fails: true },
    false,
  ],
  ["a repository that says off", { settings: "badges: off" }, false],
  ["a repository that says off, with a typo elsewhere", { settings: "badges: off\nsuits: [CI]" }, false],
  ["a repository that misspells badges", { settings: "bagdes: off" }, false],
  ["a repository whose shared settings cannot be read", { settings: "extends: acme/gone" }, false],
  ["a public repository with a typo that cannot mean off", { settings: "suits: [CI]" }, true],
  ["a repository that is not gated", { team: null }, false],
  ["a private repository that says public", { repo: { private: true }, settings: "badges: public" }, true],
])("shows or hides %s", async (_, options, isShown) => {
  const world = await openWorld("App", options);
  await world.open();
  if (options.fails) world.github.faults.fail(/repos\/acme\/web/, { status: 403, times: 100 });
  const [real, unknown] = [await everyView(world, "acme/web"), await everyView(world, "acme/nothing")];
  expect(unknown).toEqual(await everyView(world, "nobody/nothing"));
  if (isShown) expect(real.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  else expect(real).toEqual(unknown);
});

it("spends no call on further views, whatever they ask for", async () => {
  const world = await openWorld("App");
  await world.open();
  await everyView(world, "acme/web");
  world.github.calls.reset();
  for (let n = 2; n < 30; n++) {
    await Promise.all([
      everyView(world, "acme/web"),
      everyView(world, `acme/r${n}`),
      badge(world, `pull/${n}`),
      badge(world, `branch/b${n}`),
    ]);
  }
  expect(world.github.calls.list).toEqual([]);
});

const statusPage = async (world, name = "acme/web") => (await get(world, `/status/${name}`)).body;
const anyEvent = (world) => world.runner.service.viewer.noteEvent("push", { repository: { full_name: "acme/web" } });

async function failMain(world, repo = world.repo) {
  repo.commit("main", { message: signedCommit("Work") });
  repo.runWorkflow({ name: "CI", sha: repo.tip("main"), branch: "main", event: "push", conclusion: "failure" });
  await world.settle();
}

it("shows the last good copy once views have had their share, and the gates go on", async () => {
  const world = await openWorld("App");
  const pr = await world.open({ title: "Add search" });
  await badge(world, "branch/main");
  for (let views = 0; views < 100 && !(await statusPage(world)).includes("This copy"); views++) anyEvent(world);
  world.github.clock.advance(4.5 * 60_000);
  pr.edit({ body: "Unsigned." });
  await world.settle();
  expect(pr.merge().merged).toBe(false);
  expect(await statusPage(world)).toMatch(/This copy is about [56] minutes old[\s\S]*Add search/);
  expect(await badge(world, "branch/main")).toMatchObject({
    message: expect.stringMatching(/^green \([56] min ago\)$/),
    color: "lightgrey",
  });

  world.repo.commit("main", { message: signedCommit("Hide"), files: { ".github/teamgate.yml": "badges: off" } });
  await world.settle();
  expect(await get(world, "/status/acme/web")).toMatchObject({
    status: 503,
    body: expect.stringContaining("Reload in a minute"),
  });
});

it("shows the last good copy while GitHub is slow", async () => {
  const world = await openWorld("App");
  await statusPage(world);
  anyEvent(world);
  const held = world.github.faults.hold("GET /repos/acme/web");
  expect(await statusPage(world)).toContain("This copy is about 1 minute old");
  held.release();
  expect(await statusPage(world)).not.toContain("This copy");
});

it("lists all of 150 pull requests in a few calls, and reads again only the one that an event named", async () => {
  const world = await openWorld("App");
  const first = await world.open();
  for (let n = 2; n <= 150; n++) world.repo.openPull({ head: `b${n}`, commits: [{ message: "Work" }] });
  world.github.outbox.take();
  world.github.calls.reset();
  expect(new Set((await statusPage(world)).match(/>#\d+ /g)).size).toBe(150);
  expect(world.github.calls.matching("query Posted")).toHaveLength(2);
  // Most of these count the statistics, once an hour.
  expect(world.github.calls.total).toBeLessThan(70);

  await world.say(first, "gemini", "/teamgate finding Drops the last row");
  world.github.calls.reset();
  expect(await statusPage(world)).toContain("Drops the last row");
  expect(world.github.calls.matching("pullRequests(states")).toHaveLength(0);
  expect(world.github.calls.total).toBeLessThan(15);
});

it.each([
  ["public", false],
  ["detailed", true],
])(
  "a private repository with badges: %s shows titles, authors, findings and its name in the list: %s",
  async (badges, isShown) => {
    const world = await openWorld("App", { repo: { private: true }, settings: `badges: ${badges}` });
    const pr = await world.open({ head: "topic", title: "Buy the rival", by: "maintainer" });
    await world.say(pr, "gemini", "/teamgate finding Drops the last row");
    const page = await statusPage(world);
    expect(page).toContain("topic");
    const details = ["Buy the rival", "By maintainer", "Drops the last row", "<td>gemini"];
    expect(details.filter((text) => page.includes(text))).toEqual(isShown ? details : []);
    if (isShown) expect(await statusPage(world, "acme")).toContain("/status/acme/web");
    else expect(await get(world, "/status/acme")).toEqual(await get(world, "/status/nobody"));
  },
);

it("lists an owner's repositories, the red ones first and the hidden ones not at all", async () => {
  const world = await openWorld("App");
  const create = (name, settings) =>
    world.github.createRepo(`acme/${name}`, { files: { ".github/teamgate.yml": settings } });
  create("api", "suites: [CI]");
  create("hidden", "badges: off");
  const zoo = create("zoo", "suites: [CI]");
  const listed = async () => (await statusPage(world, "ACME")).match(/(?<=href="\/status\/acme\/)\w+/g);
  expect(await listed()).toEqual(["api", "web", "zoo"]);
  await failMain(world, zoo);
  expect(await listed()).toEqual(["zoo", "api", "web"]);
});

it("tells two forks' pull requests apart, and a leak from a missing signature", async () => {
  const world = await openWorld("App");
  for (const fork of ["ann", "bob"])
    await world.open({ fork, head: "main", commits: [{ message: `Use SECRET-1 for ${fork}` }] });
  await world.open({ commits: [{ message: "Work" }] });
  const [, own, bob, ann] = (await statusPage(world)).split("<h3><span>").map((row) => row.split("<details>")[0]);
  expect(ann).toMatch(/By ann, <code>ann:main[\s\S]*forbidden/);
  expect(bob).toContain("By bob, <code>bob:main");
  expect(own).toMatch(/does not say which agent wrote it[\s\S]*Work[\s\S]*teamgate sign --as claude/);
  const whole = await statusPage(world);
  expect(whole).toContain("<h3>What others can do</h3>");
  expect(whole).not.toMatch(/&lt;\/?details/);
});

it("says what to check on the page for an unknown name", async () => {
  const { status, headers, body } = await get(await openWorld("App"), "/status/acme/nothing");
  expect([status, headers["content-type"]]).toEqual([404, "text/html; charset=utf-8"]);
  expect(body).toContain("The App is installed on the repository");
});

it("is red when main failed and the ledger refused the marker", async () => {
  const world = await openWorld("App", { settings: "suites: [CI]" });
  await world.open();
  const conditions = { ref_name: { include: ["~ALL"], exclude: [] } };
  world.repo.addRuleset({ name: "No new branches", conditions, rules: [{ type: "creation" }] });
  await failMain(world);
  expect(await badge(world, "branch/main")).toMatchObject({ message: "red", color: "red" });
  expect(await statusPage(world)).toMatch(
    /state red[\s\S]*could not record that in the ledger[\s\S]*Waiting for a person \(1\)/,
  );
});

it("shows the posted refusal after a clear, and that an update is under way", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  await world.say(pr, "agents", "/teamgate red main broken");
  const held = world.github.faults.hold(/POST .*\/statuses\//);
  const cleared = world.say(world.repo.issues[0], "maintainer", "/teamgate clear R1 mended");
  await held.reached;
  const during = await statusPage(world);
  held.release();
  await cleared;
  expect(during).toMatch(/Being updated \(1\)[\s\S]*state refused[\s\S]*will change to passed/);
  expect(await statusPage(world)).toContain("Passing (1)");
});

const widthsOf = (page, kind) =>
  [...page.matchAll(new RegExp(`<rect class="${kind}"[^>]* width="([\\d.]+)%"`, "g"))].map(([, width]) =>
    Math.round(width),
  );

it.each([
  ["only since the settings were written", "suites: [CI]", [50]],
  ["never where no suite is watched", "suites: []", [0]],
  ["never for a branch that does not exist", "suites: [CI]\nintegration: [trunk]", []],
])("draws green %s", async (_, settings, widths) => {
  const world = await openWorld("App", { settings });
  world.github.clock.advance(7 * DAY);
  expect(widthsOf(await statusPage(world), "green")).toEqual(widths);
});

it("starts a red period when the suite failed, and keeps it when the ledger starts a new segment", async () => {
  const world = await openWorld("App", { settings: "suites: [CI]" });
  const { repo, github } = world;
  repo.runWorkflow({ name: "CI", sha: repo.tip("main"), branch: "main", event: "push", conclusion: "failure" });
  github.clock.advance(7 * DAY);
  await world.settle();
  await world.say(repo.issues[0], "maintainer", "/teamgate clear R1 mended");
  const { v, at, actor, source } = world.events().find(({ type }) => type === "marker.cleared");
  const checkpoint = { v, type: "marker.checkpoint", at, actor, commit: null, source, last: 1, open: [], seen: [] };
  repo.commit("teamgate/ledger", { files: { "markers/0001.jsonl": `${JSON.stringify(checkpoint)}\n` } });
  expect(widthsOf(await statusPage(world), "red")).toEqual([50]);
});

it.runIf(CHROMIUM)("shows in a browser what blocks and who can act, in light and dark and on a phone", async () => {
  const world = await openWorld("App", {
    settings: "suites: [CI]\nowners: [maintainer]",
    github: { now: Date.now() - 12 * DAY },
  });
  const { repo, github } = world;
  const run = async (conclusion, hours) => {
    repo.runWorkflow({
      name: "CI",
      sha: repo.commit("main", { message: signedCommit("Work") }) && repo.tip("main"),
      branch: "main",
      event: "push",
      conclusion,
    });
    await world.settle();
    github.clock.advance(hours * 3_600_000);
  };
  for (const [marker, hours, calm] of [
    ["R1", 9, 4],
    ["R2", 2, 7],
  ]) {
    await run("failure", hours);
    await world.say(repo.issues.at(-1), "maintainer", `/teamgate clear ${marker} mended`);
    github.clock.advance(calm * DAY);
  }
  await run("failure", 12);
  await world.open({ head: "search-filters", title: "Add search filters", commits: [{ message: "Add filters" }] });
  const cache = await world.open({ head: "cache-listing", title: "Cache the listing" });
  await world.say(cache, "gemini", "/teamgate finding Serves a stale listing");
  await world.say(cache, "claude", "/teamgate decline F1 it is stale for a second at most");
  const fix = await world.open({ head: "fix-date-parsing", title: "Parse dates in UTC", seat: "codex" });
  await world.say(fix, "codex", "/teamgate claim R3");
  await world.say(fix, "lead", `/teamgate fix R3 ${fix.head}`);

  const flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];
  const browser = await chromium.launch({
    executablePath: CHROMIUM,
    args: [...flags, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 900, height: 600 } });
  const show = () => page.goto(`${world.runner.url}/status/acme/web`);
  const card = (text) => page.locator("article", { hasText: text }).first().innerText();
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  // `SCREENSHOTS=docs npm test -- views` renews the README's picture. ALL_SCREENSHOTS=1 adds the phone's.
  const shoot = (name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });

  await show();
  expect(await card("Watching CI")).toMatch(/main\s+red/);
  expect(await page.locator("rect.red").count()).toBe(3);
  expect(await card("R3 on main")).toContain("Claimed by codex (declared)");
  expect(await page.locator("nav a").allInnerTexts()).toEqual(["1 waiting for a person", "1 blocked", "1 passing"]);
  expect(await page.locator("#person").innerText()).toMatch(/Cache the listing[\s\S]*Serves a stale listing/);
  expect(await card("Add search filters")).toContain("By agents");
  const check = page.locator("#blocked dd > a").first();
  expect([await check.innerText(), await check.getAttribute("href")]).toEqual([
    repo.pulls[0].result("teamgate/signatures").title,
    expect.stringMatching(/\/acme\/web\/runs\/\d+$/),
  ]);
  await shoot("status-page");

  const passing = page.getByRole("link", { name: "Parse dates in UTC" });
  expect(await passing.isVisible()).toBe(false);
  await page.locator("#blocked a").last().focus();
  for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
  expect(await passing.isVisible()).toBe(true);

  const light = await background();
  await world.say(fix, "agents", `/teamgate red main <img src=x onerror="document.title='run'">${"x".repeat(200)}`);
  await world.open({ head: "SECRET-1", title: "<img src=x> SECRET-1" });
  await world.say(fix, "gemini", "/teamgate finding `<img src=x> ![a](http://127.0.0.1/a.png)");
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 700 });
  await show();
  for (const fold of await page.locator("summary").all()) await fold.click();
  expect(await background()).not.toBe(light);
  expect(await card("R4 on main")).toContain("<img src=x");
  expect(await page.content()).not.toContain("SECRET-1");
  expect(await page.evaluate(() => [document.images.length, document.documentElement.scrollWidth])).toEqual([0, 360]);
  if (process.env.ALL_SCREENSHOTS) await shoot("phone");
});
