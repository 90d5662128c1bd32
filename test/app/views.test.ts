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

it("stops asking GitHub once views have had their share, and the gates go on", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  let answer = await get(world, "/status/acme/web");
  for (let views = 0; answer.status === 200 && views < 100; views++) {
    world.runner.service.viewer.noteEvent("push", "acme/web");
    answer = await get(world, "/status/acme/web");
  }
  expect(answer.status).toBe(503);
  pr.edit({ body: "Unsigned." });
  await world.settle();
  expect(pr.merge().merged).toBe(false);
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
  await world.open({ head: "search-filters", commits: [{ message: "Unsigned" }] });
  await world.say(await world.open({ head: "cache-listing" }), "gemini", "/teamgate finding Serves a stale listing");
  const fix = await world.open({ head: "fix-date-parsing", seat: "codex" });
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
  // `SCREENSHOTS=docs npm test -- views` renews the README's picture.
  const shoot = (name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png`, fullPage: true });

  await show();
  expect(await card("Watching CI")).toMatch(/main\s+red/);
  expect(await page.locator("rect.red").count()).toBe(3);
  expect(await card("R3 on main")).toContain("Claimed by codex (declared)");
  expect(await card("search-filters")).toMatch(
    /signatures\s+Refused: 1 of 1 commit\s+Who can act: the author, or an owner \(maintainer\)/,
  );
  expect(await card("fix-date-parsing")).toMatch(/passed$/);
  await shoot("status-page");

  const light = await background();
  await world.say(fix, "agents", `/teamgate red main <img src=x onerror="document.title='run'">${"x".repeat(200)}`);
  await world.open({ head: "SECRET-1" });
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 360, height: 700 });
  await show();
  expect(await background()).not.toBe(light);
  expect(await card("R4 on main")).toContain("<img src=x");
  expect(await page.content()).not.toContain("SECRET-1");
  expect(await page.evaluate(() => [document.images.length, document.documentElement.scrollWidth])).toEqual([0, 360]);
});
