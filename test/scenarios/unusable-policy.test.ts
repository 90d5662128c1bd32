import { describe, expect, it } from "vitest";
import { runJob } from "../../core/jobs/run-job.js";
import { openWorld, throughBoth } from "../support/world.js";

const audited = (world) => world.events().filter(({ type }) => type === "push.bypassed");
const SETTINGS_AS_A_FOLDER = { files: { ".github/teamgate.yml/notes.md": "Not a settings file\n" } };

describe("a job that acts on the settings", () => {
  const KINDS = ["tracking", "retry", "reverts", "watch", "notify"];

  /** Runs one job of each kind. Gives the id of the failure that each ended in, which decides if the App retries it. */
  async function outcomes({ runner, repo }) {
    const host = await runner.service.installations.hostOf(repo.installationId, repo.fullName);
    const found = [];
    for (const kind of KINDS) found.push(await runJob({ ...host, enqueue() {} }, { kind }).catch(({ id }) => id));
    return found;
  }

  it("fails, so that it runs again, while GitHub will not give the policy", async () => {
    const world = await openWorld("App");
    world.github.faults.fail("/contents/", { status: 403, times: Infinity });
    expect(await outcomes(world)).toEqual(KINDS.map(() => "github"));
  });

  it("is skipped while the policy has a mistake, which no retry would mend", async () => {
    const world = await openWorld("App", { settings: "suites: 5" });
    expect(await outcomes(world)).toEqual(KINDS.map(() => null));
    expect(world.github.calls.matching("teamgate/ledger")).toEqual([]);
  });
});

throughBoth("the audit of a push", (start) => {
  it("records it though the settings cannot be read as a file", async () => {
    const world = await start(SETTINGS_AS_A_FOLDER);
    const commit = world.repo.commit("main", { message: "Hotfix\n\nSECRET-7" });
    await world.settle();
    expect(audited(world)).toMatchObject([{ commit, breaches: [{ kind: "direct-push", commit }] }]);
    expect(world.repo.commitComments).toMatchObject([{ sha: commit }]);
    expect(JSON.stringify([world.events(), world.repo.commitComments])).not.toContain("SECRET-7");
  });
});

it.each([
  ["cannot be read", SETTINGS_AS_A_FOLDER],
  ["have a mistake", { settings: "suites: 5" }],
])("keeps a forbidden branch name out of the audit while the settings %s", async (_, options) => {
  const world = await openWorld("App", options);
  world.repo.renameBranch("main", "SECRET-7");
  world.repo.require("SECRET-7", ["teamgate/signatures"]);
  world.github.outbox.take();
  world.repo.commit("SECRET-7");
  await world.settle();
  expect([audited(world).length, world.repo.commitComments.length]).toEqual([1, 1]);
  expect(JSON.stringify([world.events(), world.repo.commitComments])).not.toContain("SECRET-7");
});

it("records nothing about a push until GitHub gives the policy that it had to meet", async () => {
  const world = await openWorld("App");
  world.github.faults.fail("/contents/.github", { status: 403, times: Infinity });
  world.repo.commit("main");
  await world.settle();
  expect([audited(world), world.repo.commitComments]).toEqual([[], []]);
});
