import { Octokit } from "@octokit/rest";
import { Api, newCache } from "../../core/adapters/github/api.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { repositoryOf } from "../../core/adapters/github/repository.js";
import { openRepoContext } from "../../core/context/repo-context.js";
import { NO_WRITES } from "../../core/context/writes.js";
import { inspectPull } from "../../core/jobs/pull/inspect-pull.js";
import { checkOf, statusOf } from "../../core/verdict/result.js";
import { checkName } from "../../core/verdict/verdict.js";

const LEDGER = "teamgate/ledger";

function repeats(keys) {
  const seen = new Set();
  return keys.filter((key) => seen.has(key) || !seen.add(key));
}

/** Reads the repository with an empty cache, and writes nothing. */
function freshContext(github, repo, auth) {
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const client = withRetries(new Octokit({ baseUrl: github.url, auth, log }), { longestWaitMs: 0 });
  return openRepoContext({
    repo: repositoryOf(new Api(client, repo.fullName, newCache()), async () => `${github.app.slug}[bot]`),
    writes: NO_WRITES,
    now: () => new Date(github.clock.now()),
    enqueue() {},
  });
}

/** The passes on these pull requests that a new judgement would not give. */
export async function falseGreens(github, repo, pulls, gates) {
  const site = await freshContext(github, repo, github.userToken("maintainer"));
  const wrong = [];
  for (const pr of pulls) {
    const green = gates.filter((gate) => pr.result(checkName(gate))?.state === "success");
    if (green.length === 0) continue;
    for (const verdict of (await inspectPull(site, await site.repo.pulls.get(pr.number), green)).verdicts)
      if (verdict.state !== "passed")
        wrong.push({ pr, why: `passes ${verdict.gate}, but should say: ${statusOf(verdict).description}` });
  }
  return wrong;
}

/** The results on GitHub that differ, in state or in words, from a new judgement. */
export async function staleResults(github, repo) {
  const site = await freshContext(github, repo, repo.installationToken());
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

/** The text of each file of events, by its path. */
export function ledgerFiles(repo) {
  const paths = repo.tip(LEDGER) ? repo.paths(LEDGER).filter((path) => path.endsWith(".jsonl")) : [];
  return new Map(paths.map((path) => [path, repo.read(LEDGER, path)]));
}

/** `sources` start the source of every event that must be there. */
export function ledgerFaults(repo, sources) {
  const events = [...ledgerFiles(repo).values()].flatMap((text) => text.trim().split("\n").map(JSON.parse));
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
