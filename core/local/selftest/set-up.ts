import type { Api } from "../../adapters/github/api.js";
import { orElse } from "../../adapters/github/client.js";
import { pullsOf } from "../../adapters/github/pulls.js";
import { isTagged } from "../../base/comment-tag.js";
import { attempt, Failure } from "../../base/failure.js";
import { freezeRulesetName } from "../../gates/red-marker/rules/freeze-ruleset.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { POLICY_PATHS, SETTINGS_PATH, TEAM_PATHS } from "../../policy/policy.js";
import { Administration } from "../protect/administration.js";
import { NEEDS_ADMIN } from "../protect/plan.js";
import { GATES_RULESET, LEDGER_RULESET } from "../protect/rules/rulesets.js";
import type { Player } from "./player.js";
import { type Scratch, SELFTEST } from "./scratch.js";
import { openMarkers, says, TEAM_FILE } from "./script.js";

const ALLOWED_FILE = new RegExp(
  `^(readme(\\.\\w+)?|\\.github/workflows/teamgate[\\w-]*\\.ya?ml|${SELFTEST}/[\\w-]+\\.txt)$`,
  "i",
);
const USE_ANOTHER = "create a repository with only a README, and install the App or the Action on it";

/** The default branch as the self-test found it. */
export interface Original {
  trunk: string;
  tree: string;
  paths: string[];
}

function rulesetNames(trunk: string): string[] {
  return [GATES_RULESET, LEDGER_RULESET, freezeRulesetName(trunk)];
}

/** Refuses a repository that someone may care about. Writes nothing. */
export async function requireScratch(api: Api): Promise<Original> {
  const { rest, where, name } = api;
  const refuse = (why: string, repair: string = USE_ANOTHER): Failure =>
    new Failure("not-scratch", `${name} ${why}`, repair);
  const { default_branch: trunk, permissions } = (await rest.repos.get(where)).data;
  if (!permissions?.admin) throw new Failure("denied", `this token does not have admin access to ${name}`, NEEDS_ADMIN);
  // The script's policy would apply, for minutes, to every repository that extends this one.
  if (/^\.github(-private)?$/i.test(where.repo)) throw refuse("is where an organization keeps its shared settings");

  // GitHub answers 409 for a repository with no commit.
  const refs = (await orElse([409], null, rest.git.listMatchingRefs({ ...where, ref: "heads/" })))?.data ?? [];
  const branches = new Map(refs.map(({ ref, object }) => [ref.slice("refs/heads/".length), object.sha]));
  const tip = branches.get(trunk);
  if (!tip) throw refuse("has no commit", "add a README to it");
  const other = [...branches.keys()].find(
    (one) => ![trunk, LEDGER_BRANCH].includes(one) && !one.startsWith(`${SELFTEST}/`),
  );
  if (other) throw refuse(`has the branch ${other}, so it may not be a scratch repository`);

  const tree = (await rest.git.getCommit({ ...where, commit_sha: tip })).data.tree.sha;
  const listing = (await rest.git.getTree({ ...where, tree_sha: tree, recursive: "true" })).data;
  const paths = listing.tree.filter(({ type }) => type !== "tree").map(({ path }) => path);
  const foreign = paths.find((path) => !POLICY_PATHS.includes(path) && !ALLOWED_FILE.test(path));
  if (foreign || listing.truncated)
    throw refuse(`holds more than a README and Teamgate's own files: ${foreign ?? "too many to list"}`);

  // A project that is only a README, or only a list of issues, passes the tests above.
  const issues = (await orElse([410], null, rest.issues.listForRepo({ ...where, state: "open" })))?.data ?? [];
  const thread =
    issues.find(({ body, pull_request }) => !pull_request && !isTagged(body ?? "")) ??
    (await pullsOf(api).open()).find(({ head }) => head.isFork);
  if (thread) throw refuse(`has #${thread.number} open, so it may not be a scratch repository`);

  const unprotect = `run teamgate unprotect --repo ${name}`;
  for (const ruleset of rulesetNames(trunk))
    if (await new Administration(api).rulesetNamed(ruleset))
      throw refuse(`has the ruleset "${ruleset}", and the self-test makes its own`, unprotect);
  return { trunk, tree, paths };
}

/** Pushes the script's policy to the default branch. It replaces the team file that Teamgate would read. */
export async function pushPolicy(scratch: Scratch, { paths }: Original, settings: string): Promise<void> {
  const team = TEAM_PATHS.find((path) => paths.includes(path)) ?? ".github/team.yaml";
  const files = { [team]: TEAM_FILE, [SETTINGS_PATH]: settings };
  await scratch.move(scratch.trunk, await scratch.commitFiles(await scratch.tip(), "Set up the self-test", files));
}

/** Lifts markers that an unfinished scene left, in this run or an earlier one. */
export async function clearMarkers(play: Player): Promise<void> {
  const { scratch } = play;
  await scratch.passSuite();
  for (const { id, issue } of await openMarkers(scratch)) {
    const number = issue ?? scratch.pulls.at(-1)?.number;
    if (number) await says(scratch, "lead", { number }, `/teamgate clear ${id} left by the self-test`);
  }
  await play.until(async () => {
    const [marker] = await openMarkers(scratch);
    return marker ? `the marker ${marker.id} is still open` : null;
  });
}

/** Takes away what the run made, and goes on after a failure. Returns what is left to do by hand. */
export async function cleanUp(play: Player, original: Original): Promise<string[]> {
  const { scratch } = play;
  const left: string[] = [];
  const undo = async (what: string, work: () => Promise<void>): Promise<void> => {
    const failure = await attempt(work);
    if (failure instanceof Failure) left.push(`${what}: ${failure.message}`);
  };
  // Teamgate clears a marker only while the script's policy is in place.
  if (scratch.failingCommit) await undo("clear the red marker", () => clearMarkers(play));
  for (const name of rulesetNames(scratch.trunk))
    await undo(`delete the ruleset "${name}"`, () => scratch.deleteRuleset(name));
  for (const pull of scratch.pulls) await undo(`close #${pull.number}`, () => scratch.close(pull));
  for (const branch of scratch.branches) await undo(`delete the branch ${branch}`, () => scratch.deleteBranch(branch));
  await undo(`revert the self-test's commits on ${scratch.trunk}`, async () => {
    const tip = await scratch.tip();
    if ((await scratch.treeOf(tip)) !== original.tree)
      await scratch.move(scratch.trunk, await scratch.commitTree(tip, "Undo the self-test", original.tree));
  });
  return left;
}
