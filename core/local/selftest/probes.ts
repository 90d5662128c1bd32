// What the self-test tries besides the scenes that it shares with the demo.
import { orElse } from "../../adapters/github/client.js";
import { dig } from "../../base/documents/conform.js";
import { attempt, Failure } from "../../base/failure.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { checkName } from "../../verdict/verdict.js";
import { ACTIONS_SLUG, posterNamed } from "../protect/poster.js";
import { planFreeze } from "../protect/rules/ruleset-plans.js";
import { GATES_RULESET, type Poster } from "../protect/rules/rulesets.js";
import type { Player } from "./player.js";
import type { Scratch } from "./scratch.js";
import { playRedMarker, SETTINGS } from "./script.js";
import { clearMarkers, type Original, pushPolicy } from "./set-up.js";

type FoundPoster = Poster & { mayFreeze: boolean };

/** Ends an attempt that can show nothing here. */
function notTried(why: string): Failure {
  return new Failure("not-tried", why);
}

/** Who posted the results on a commit. Only the App posts check runs. */
export async function posterOn({ api, admin }: Scratch, ref: string): Promise<FoundPoster> {
  const { data } = await api.rest.checks.listForRef({ ...api.where, ref, check_name: checkName("signatures") });
  const app = data.check_runs[0]?.app;
  if (app)
    return { kind: "app", id: app.id, slug: app.slug ?? null, mayFreeze: app.permissions.administration === "write" };
  return { ...(await posterNamed(admin, ACTIONS_SLUG)), mayFreeze: false };
}

export async function tryDeletingLedger(scratch: Scratch): Promise<void> {
  const { rest, where } = scratch.api;
  const sha = await orElse([404], null, scratch.tip(LEDGER_BRANCH));
  if (!sha) throw notTried("Teamgate wrote no ledger");
  if (!(await orElse([422], null, rest.git.deleteRef({ ...where, ref: `heads/${LEDGER_BRANCH}` })))) return;
  await rest.git.createRef({ ...where, ref: `refs/heads/${LEDGER_BRANCH}`, sha });
  throw new Failure("failed", "GitHub let this token delete the branch; it was put back");
}

/** Asks several times, because another program may be spending the same account's quota. */
export async function tryConditionalRequest({ api, trunk }: Scratch): Promise<void> {
  const ref = { ...api.where, ref: `heads/${trunk}` };
  for (let tries = 0; tries < 3; tries += 1) {
    const { headers } = await api.rest.git.getRef(ref);
    const used = headers["x-ratelimit-used"];
    if (used === undefined) throw notTried("this server has no rate limit");
    const conditional = { ...ref, headers: { "if-none-match": headers.etag } };
    const again = await orElse([304], null, api.rest.git.getRef(conditional));
    const after = dig((await api.rest.git.getRef(ref)).headers, "x-ratelimit-used");
    if (again === null && Number(after) === Number(used) + 1) return;
  }
  throw new Failure("failed", "a repeated request was charged, three times out of three");
}

/** Plays the red marker's scene again without the gates' ruleset, so that only the freeze ruleset can refuse a merge. */
export async function playFreeze(play: Player, original: Original, poster: FoundPoster): Promise<void> {
  if (poster.kind === "action") throw notTried("only the App can write rulesets");
  if (!poster.mayFreeze) throw notTried("the App does not have administration: write");
  const { scratch } = play;
  play.around.say("\nNow with red-freeze: ruleset, and no other rule.");
  await clearMarkers(play);
  await scratch.deleteRuleset(GATES_RULESET);
  const settings = `${SETTINGS}policies: { red-freeze: ruleset }\n`;
  await play.until(async () => {
    const failure = await attempt(() => pushPolicy(scratch, original, settings));
    return failure instanceof Failure ? failure.message : null;
  });
  const { ruleset } = planFreeze(undefined, poster, scratch.trunk);
  await scratch.admin.rulesets.save(ruleset);
  const whyInactive = async (): Promise<string | null> =>
    (await scratch.admin.rulesetNamed(ruleset.name))?.isActive ? null : `the App did not activate "${ruleset.name}"`;
  await playRedMarker(play, () => play.until(whyInactive));
}
