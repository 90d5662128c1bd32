import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, expect, it, vi } from "vitest";
import { openWorld } from "../support/world.js";

afterEach(() => vi.restoreAllMocks());

/** A public acme/web, a second repository to keep the list in existence, and a way to age the App's caches. */
async function start() {
  const world = await openWorld("App");
  world.github.createRepo("acme/api", { files: { ".github/teamgate.yml": "suites: [CI]" } });
  let ahead = 0;
  for (const clock of [Date, performance]) {
    const now = clock.now.bind(clock);
    vi.spyOn(clock, "now").mockImplementation(() => now() + ahead);
  }
  const get = (path) => fetch(`${world.runner.url}/status/${path}`);
  return {
    world,
    get,
    listed: async () => (await (await get("acme")).text()).match(/(?<=href="\/status\/acme\/)\w+/g),
    pass: async (seconds) => {
      ahead += seconds * 1000;
      // The caches reuse their last reading of the clock for a millisecond.
      await sleep(5);
    },
  };
}

it("takes a repository that turns private off its owner's list", async () => {
  const { world, listed, pass } = await start();
  expect(await listed()).toEqual(["api", "web"]);
  world.repo.model.private = true;
  await pass(61);
  expect(await listed()).toEqual(["api"]);
});

it("does not list it again from a read that was made while it was public", async () => {
  const { world, get, listed, pass } = await start();
  await get("acme/api");
  await pass(50);
  expect(await listed()).toEqual(["api", "web"]);
  world.repo.model.private = true;
  await pass(11);
  expect(await listed()).toEqual(["api"]);
});

it("shows no earlier copy of it when it then cannot be read", async () => {
  const { world, get, listed, pass } = await start();
  expect([(await get("acme/web")).status, await listed()]).toEqual([200, ["api", "web"]]);
  world.repo.model.private = true;
  world.github.faults.fail(/repos\/acme\/web/, { status: 403, times: Infinity });
  await pass(61);
  expect([(await get("acme/web")).status, await listed()]).toEqual([404, ["api"]]);
});
