import { afterEach, expect, it, vi } from "vitest";
import { runE2e } from "../../core/local/guards/run-e2e.js";
import { tempDir } from "../support/git-repo.js";

const machine = vi.hoisted(() => ({ now: 0, load: () => ({}) }));

vi.mock("../../core/local/system/machine-load.js", () => ({ readLoad: async () => machine.load() }));
vi.mock("../../core/local/system/processes.js", async (original) => ({
  ...(await original()),
  async pause(ms) {
    machine.now += ms;
  },
}));
afterEach(() => vi.unstubAllEnvs());

it.each([
  [{ perCore: 3 }, 59_000, "passed", 59_000],
  [{ perCore: 3 }, 61_000, "machine-busy", 60_000],
  [{ freeMemoryPercent: 9 }, 61_000, "machine-busy", 60_000],
  [{ swapPercent: 91 }, 61_000, "machine-busy", 60_000],
])("waits on %j that lasts %i ms", async (strain, lasts, outcome, waited) => {
  const [cwd, limits] = [tempDir(), { perCore: 2, freeMemoryPercent: 10, swapPercent: 90 }];
  for (const name of ["CI", "GITHUB_ACTIONS", "JENKINS_URL", "TEAMCITY_VERSION", "TF_BUILD"]) vi.stubEnv(name, "");
  vi.stubEnv("TMPDIR", cwd);
  machine.now = 0;
  machine.load = () => ({ ...limits, ...(machine.now < lasts && strain) });
  const plan = { name: "web", cwd, command: ["true"], programs: [], limits, waitMs: 60_000 };
  expect([(await runE2e(plan, new AbortController().signal)).outcome, machine.now]).toEqual([outcome, waited]);
});
