import type { Suspect } from "../../../schema/generated/ledger-event.js";
import { attempt, Failure } from "../../base/failure.js";
import { PullContext } from "../../context/pull-context.js";
import type { RepoContext } from "../../context/repo-context.js";
import { requirePull } from "../../context/require-pull.js";
import { readEvidence } from "../../gates/red-marker/read-evidence.js";
import type { Marker } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";

/** How many commits are searched for the cause. Kept small, as the issue waits for the search. */
const SUSPECT_COMMITS = 10;

/** The pull requests that were merged since the marker's suite last passed, the newest first. */
export async function suspectsOf(context: RepoContext, { commit, suite, branch }: Marker): Promise<Suspect[]> {
  if (!commit) return [];
  const suites = suite ? [suite] : await context.suitesOf(branch);
  const searched = suites.length > 0 ? SUSPECT_COMMITS : 1;
  const line = await context.repo.history.mainline(commit);
  const allPassOn = async (sha: string): Promise<boolean> =>
    (await readEvidence(context, branch, sha, suites)).filter(({ passed }) => passed).length === suites.length;
  const found = new Map<number, Suspect>();
  for (const [index, sha] of line.entries()) {
    if (index > 0 && index < searched && (await allPassOn(sha))) break;
    // Past the limit, only follow a rebased pull request back to its first commit.
    const merged = await context.repo.pushes.mergedPullsOf(sha);
    const pulls = merged.map(({ number }) => number).filter((pull) => index < searched || found.has(pull));
    if (index >= searched && pulls.length === 0) break;
    for (const pull of pulls) {
      const known = found.get(pull) ?? { pull, commit: sha, steps: 0, seats: await seatsOf(context, pull) };
      found.set(pull, { ...known, base: line[index + 1] ?? sha, steps: known.steps + 1 });
    }
  }
  return [...found.values()];
}

/** A suspect whose authors cannot be read is still listed. */
async function seatsOf(context: RepoContext, number: number): Promise<string[]> {
  if (context.policy.team.seats.length === 0) return [];
  const authors = await attempt(async () => {
    const pr = new PullContext(context, await requirePull(context.repo, number));
    return pr.authors(await new Ledger(context.repo.ledger).thread(number));
  });
  return authors instanceof Failure ? [] : [...authors.seats].sort();
}
