import { Octokit } from "@octokit/rest";
import { Api, newCache } from "../../core/adapters/github/api.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { repositoryOf, WORKFLOW_LOGIN } from "../../core/adapters/github/repository.js";
import { allWrites } from "../../core/context/writes.js";
import { runJob } from "../../core/jobs/run-job.js";

const quiet = { debug() {}, info() {}, warn() {}, error() {} };

/** Another replica of the App, or another workflow run: the same account, and no cache or queue in common. */
export function secondWorker({ github, repo }, host) {
  const isApp = host === "App";
  const auth = isApp ? repo.installationToken() : repo.workflowToken();
  const client = withRetries(new Octokit({ auth, baseUrl: github.url, log: quiet }), { longestWaitMs: 0 });
  const self = async () => (isApp ? `${github.app.slug}[bot]` : WORKFLOW_LOGIN);
  const waiting = [];
  const worker = {
    repo: repositoryOf(new Api(client, repo.fullName, newCache()), self),
    writes: allWrites(isApp ? { as: "checks", appId: github.app.id } : { as: "statuses", url: null }),
    now: () => new Date(github.clock.seconds() * 1000),
    enqueue: (job, at) => void (at ?? waiting.push(job)),
    /** Runs a job and all that it asks for. */
    async run(job) {
      for (let next = job; next; next = waiting.shift()) await runJob(worker, next);
    },
  };
  return worker;
}
