import { expect, it } from "vitest";
import { RED_MARKER, REVIEW, throughBoth } from "../support/world.js";

const twins = (first, second) => [
  ["test", first],
  ["test", second],
];

throughBoth("a check under done.change", (start) => {
  /** Plays results on a pull request's head, and gives the review gate's state after each step. */
  async function statesAfter(name, ...steps) {
    const world = await start({ settings: `policies: { done: { change: [${name}] } }` });
    const pr = await world.open();
    const run = (conclusion, spec) =>
      world.repo.runWorkflow({ conclusion, branch: pr.branch, event: "pull_request", ...spec });
    const status = (state, by) => world.repo.postStatus({ sha: pr.head, context: name, state, by });
    const [states, results] = [[], []];
    for (const step of steps) {
      results.push(step({ run, status, first: results[0] }));
      await world.settle();
      states.push(pr.result(REVIEW).state);
    }
    return states;
  }

  it("is refused by either of two jobs with one name, until a later attempt passes both", async () => {
    expect(
      await statesAfter(
        "test",
        ({ run }) => run("failure", { jobs: twins("failure", "success") }),
        ({ first }) => first.rerun("cancelled", twins("cancelled", "success")),
        ({ first }) => first.rerun("success", twins("success", "success")),
      ),
    ).toEqual(["failure", "failure", "success"]);
  });

  it("stays failed until a later run for the same event passes", async () => {
    expect(
      await statesAfter(
        "CI",
        ({ run }) => run("failure"),
        ({ run }) => run("success", { event: "push" }),
        ({ first }) => first.rerun("cancelled"),
        ({ run }) => run("skipped"),
        ({ run }) => run("success"),
      ),
    ).toEqual(["failure", "failure", "failure", "failure", "success"]);
  });

  it("is not passed by an earlier run that ends last", async () => {
    const steps = [({ run }) => run(null), ({ run }) => run("failure"), ({ first }) => first.finish("success")];
    expect(await statesAfter("CI", ...steps)).toEqual(["pending", "failure", "failure"]);
  });

  it("has a failed status replaced only by the same account", async () => {
    expect(
      await statesAfter(
        "ci/other",
        ({ status }) => status("failure", "maintainer"),
        ({ status }) => status("success", "agents"),
        ({ status }) => status("success", "maintainer"),
      ),
    ).toEqual(["failure", "failure", "success"]);
  });
});

throughBoth("a suite on main", (start) => {
  it.each([
    ["fails in the first of two jobs with one name", "test", "failure", twins("failure", "success"), "failure"],
    ["has a job that reaches its time limit", "CI", "time-limit", ["test"], "failure"],
    ["is a job that reaches its time limit", "test", "time-limit", ["test"], "failure"],
    ["is cancelled by a person", "CI", "cancelled", ["test"], "success"],
    ["is cancelled by a newer push", "test", "superseded", ["test"], "success"],
  ])("that %s", async (_, suite, conclusion, jobs, state) => {
    const world = await start({ settings: `suites: [${suite}]` });
    const pr = await world.open();
    world.repo.runWorkflow({ conclusion, jobs });
    await world.settle();
    expect(pr.result(RED_MARKER).state).toBe(state);
  });
});
