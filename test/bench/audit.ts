import { Octokit } from "@octokit/rest";
import { Api, newCache } from "../../core/adapters/github/api.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { repositoryOf } from "../../core/adapters/github/repository.js";
import { openRepoContext } from "../../core/context/repo-context.js";
import { NO_WRITES } from "../../core/context/writes.js";
import { inspectPull } from "../../core/jobs/pull/inspect-pull.js";
import { checkOf, statusOf } from "../../core/verdict/result.js";

const LEDGER = "teamgate/ledger";
const repeats = (keys) => keys.filter((key, at) => keys.indexOf(key) !== at);

/** The results on GitHub that differ, in state or in words, from a new judgement that starts with an empty cache. */
export async function staleResults(github, repo) {
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const client = withRetries(new Octokit({ baseUrl: github.url, auth: repo.installationToken(), log }), {
    longestWaitMs: 0,
  });
  const site = await openRepoContext({
    repo: repositoryOf(new Api(client, repo.fullName, newCache()), async () => `${github.app.slug}[bot]`),
    writes: NO_WRITES,
    now: () => new Date(github.clock.now()),
    enqueue() {},
  });
  const stale = [];
  for (const pr of repo.pulls.filter(({ state }) => state === "open")) {
    for (const verdict of (await inspectPull(site, await site.repo.pulls.get(pr.number))).verdicts) {
      const [status, check] = [statusOf(verdict), checkOf(verdict)];
      const shown = pr.result(status.name);
      const [wanted, found] =
        verdict.gate === "red-marker"
          ? [`${status.state} ${status.description}`, `${shown?.state} ${shown?.title}`]
          : [`${check.conclusion ?? "pending"} ${check.summary}`, `${shown?.state} ${shown?.summary}`];
      if (wanted !== found) stale.push(`#${pr.number} ${status.name}: ${found}\n  should be ${wanted}`);
    }
  }
  return stale;
}

/** `sources` start the source of every event that must be there. */
export function ledgerFaults(repo, sources) {
  const events = repo
    .paths(LEDGER)
    .filter((path) => path.endsWith(".jsonl"))
    .flatMap((path) => repo.read(LEDGER, path).trim().split("\n").map(JSON.parse));
  return {
    events: events.length,
    lost: sources.filter((start) => !events.some(({ source }) => source.startsWith(start))),
    // One `close all` closes many findings. No other command here records two events of a type.
    doubled: repeats(
      events.map(({ type, source, finding }) => `${source} ${type} ${type === "finding.raised" ? "" : finding}`),
    ),
  };
}

/** An issue's title names its marker, and a comment's first line is a tag that says what it is for. */
export function repeatedPosts(github, repo) {
  const own = (posts) => posts.filter(({ by }) => by === `${github.app.slug}[bot]`);
  const tagsIn = ({ comments }) => own(comments).map(({ body }) => body.split("\n")[0]);
  return [own(repo.issues).map(({ title }) => title), ...[...repo.pulls, ...repo.issues].map(tagsIn)].flatMap(repeats);
}
