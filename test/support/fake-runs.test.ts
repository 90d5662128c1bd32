import { expect, test } from "vitest";
import { fakeApi } from "./fake-api.js";

const fast = { contract: false };
const jobsOf = async (app, run, query = "") =>
  (await app.data(`GET ~/actions/runs/${run.id}/jobs${query}`)).jobs.map(
    (job) => `${job.run_attempt} ${job.name} ${job.conclusion}`,
  );

test("failed jobs run again only with actions: write, and not while the run is unfinished", async () => {
  const { repo, app, client } = await fakeApi(fast);
  const run = repo.runWorkflow({
    conclusion: "failure",
    jobs: [
      ["test", "failure"],
      ["test", "success"],
    ],
  });
  expect(await jobsOf(app, run)).toEqual(["1 test failure", "1 test success"]);
  const rerun = (who) => who.status(`POST ~/actions/runs/${run.id}/rerun-failed-jobs`);
  const allowed = client(repo.workflowToken({ permissions: { actions: "write" } }));
  expect([await rerun(app), await rerun(allowed), await rerun(allowed)]).toEqual([403, 201, 403]);
  expect(await jobsOf(app, run)).toEqual(["2 test null", "2 test success"]);
  run.finish("success");
  expect(await jobsOf(app, run)).toEqual(["2 test success", "2 test success"]);
  expect(await jobsOf(app, run, "?filter=all")).toHaveLength(4);
  expect(await app.data(`GET ~/actions/runs/${run.id}/attempts/1`)).toMatchObject({
    run_attempt: 1,
    conclusion: "failure",
  });
});

test.each([
  ["time-limit", "exceeded the maximum execution time"],
  ["cancelled", "canceled by @maintainer"],
  ["superseded", "higher priority"],
])("a job that ends by %s is cancelled, and only its annotation says why", async (conclusion, why) => {
  const { repo, app } = await fakeApi(fast);
  const run = repo.runWorkflow({ conclusion, jobs: ["test"] });
  const [job] = (await app.data(`GET ~/actions/runs/${run.id}/jobs`)).jobs;
  expect([run.conclusion, job.conclusion]).toEqual(["cancelled", "cancelled"]);
  expect(job.html_url).toBe(`${run.url}/job/${job.id}`);
  expect((await app.data(`GET ${job.check_run_url}/annotations`))[0].message).toContain(why);
});

test("a workflow's state and a branch's deployments can be read", async () => {
  const { github, repo, app, client } = await fakeApi(fast);
  repo.setWorkflow({ name: "Teamgate", state: "disabled_inactivity" });
  expect((await app.data("GET ~/actions/workflows/teamgate.yml")).state).toBe("disabled_inactivity");
  const sha = repo.commit("ledger");
  for (const branch of ["main", "ledger"]) repo.deploy(branch);
  expect(await client(github.userToken("maintainer")).data(`GET ~/deployments?sha=${sha}`)).toMatchObject([
    { sha, creator: { login: "vercel[bot]" } },
  ]);
});
