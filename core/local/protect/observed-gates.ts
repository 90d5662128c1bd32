import { Failure } from "../../base/failure.js";
import { inParallel } from "../../base/in-parallel.js";
import { counted } from "../../base/strings.js";
import { readObserving } from "../../context/read-observing.js";
import { policyAt, type RepoContext } from "../../context/repo-context.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import { isObserved, wouldBeIn } from "../../verdict/observed.js";
import { checkName, type Gate } from "../../verdict/verdict.js";
import type { Poster } from "./rules/rulesets.js";

const PULLS_NAMED = 10;
const HOW_TO_JUDGE_AGAIN = {
  app: "wait for the App to judge them again",
  action: "start the Teamgate workflow from the repository's Actions tab",
};

/** Fails if a gate is in observe mode, where it always passes, or an open pull request still shows such a pass. */
export async function requireEnforced(context: RepoContext, poster: Poster, gates: readonly Gate[]): Promise<void> {
  const observed = gates.filter((gate) => isObserved(context.policy, gate));
  if (observed.length > 0) {
    const enforced = gates.filter((gate) => !observed.includes(gate));
    const others = enforced.length > 0 ? `. To require only the others, add --gates ${enforced.join(",")}` : "";
    const repair = `${await howToEnforce(context, observed)}, and run this again${others}`;
    throw new Failure("observed", observedText(observed), repair);
  }

  const stale = await pullsShowingObserved(context, poster, gates);
  if (stale.length === 0) return;
  const named = stale.slice(0, PULLS_NAMED).map((number) => `#${number}`);
  if (stale.length > PULLS_NAMED) named.push("and more");
  const message = `${counted(stale.length, "open pull request")} could merge unchecked, on a pass from when the gates were only observed: ${named.join(", ")}`;
  const repair = `${HOW_TO_JUDGE_AGAIN[poster.kind]}, or comment /teamgate recheck on each; then run this again`;
  throw new Failure("stale", message, repair);
}

export function observedText(gates: readonly Gate[]): string {
  const effect = gates.length > 1 ? "are only observed, so they block" : "is only observed, so it blocks";
  return `${gates.map(checkName).join(", ")} ${effect} nothing`;
}

export async function howToEnforce(context: RepoContext, gates: readonly Gate[]): Promise<string> {
  const tip = await context.tipOf(context.about.defaultBranch);
  const { line, parent } = await readObserving(policyAt(context, () => tip ?? context.about.defaultBranch));
  const rest = context.policy.settings.policies.observe.filter((gate) => !gates.includes(gate));
  const setting = `"observe: [${rest.join(", ")}]"`;
  if (line === null)
    return `add ${setting} under policies in ${SETTINGS_PATH}, which inherits the list from ${parent}; merge that`;
  const where = `line ${line} of ${SETTINGS_PATH}`;
  // With `extends`, removing the setting would inherit the shared list.
  if (rest.length === 0 && !parent) return `remove the setting observe at ${where}, merge that`;
  return `change the setting at ${where} to ${setting}, merge that`;
}

async function pullsShowingObserved({ repo }: RepoContext, poster: Poster, gates: readonly Gate[]): Promise<number[]> {
  const found = await inParallel(await repo.pulls.open(), async ({ number, head }) => {
    // Where the App has posted a check run, a status that the Action left under that name does not count.
    const runs = poster.kind === "app" ? await repo.results.checkRuns(head.sha, poster.id) : [];
    const posted = [...runs, ...(await repo.results.statuses(head.sha))];
    const titles = gates.map((gate) => posted.find(({ name }) => name === checkName(gate))?.description ?? "");
    return titles.some(wouldBeIn) ? [number] : [];
  });
  return found.flat().sort((a, b) => a - b);
}
