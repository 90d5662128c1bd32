// What the self-test tries besides the scenes that it shares with the demo.
import { orElse } from "../../adapters/github/client.js";
import { dig } from "../../base/documents/conform.js";
import { Failure } from "../../base/failure.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { checkName, GATES } from "../../verdict/verdict.js";
import { findPoster } from "../setup/find-poster.js";
import type { Administration } from "../setup/github/ports.js";
import { planGates, planLedger } from "../setup/rules/ruleset-plans.js";
import type { Poster } from "../setup/rules/rulesets.js";
import type { Scratch } from "./scratch.js";

/** Ends an attempt that can show nothing here. */
export function notTried(why: string): Failure {
  return new Failure("not-tried", why);
}

/** Who posted the results on a commit. Only the App posts check runs. */
export async function posterOn(
  { api }: Scratch,
  admin: Administration,
  ref: string,
): Promise<Poster & { mayFreeze: boolean }> {
  const { data } = await api.rest.checks.listForRef({ ...api.where, ref, check_name: checkName("signatures") });
  const app = data.check_runs[0]?.app;
  if (app)
    return { kind: "app", id: app.id, slug: app.slug ?? null, mayFreeze: app.permissions.administration === "write" };
  const action = await findPoster(admin, { action: true }, null);
  if (!action) throw new Failure("failed", "it is not known who posts the gates");
  return { ...action, mayFreeze: false };
}

/** Saves the two rulesets that `teamgate protect` would. */
export async function protect(admin: Administration, poster: Poster): Promise<void> {
  for (const { ruleset } of [planLedger(undefined, poster, null), planGates(undefined, poster, GATES, null)])
    await admin.rulesets.save(ruleset);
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
    const again = await orElse(
      [304],
      null,
      api.rest.git.getRef({ ...ref, headers: { "if-none-match": headers.etag } }),
    );
    const after = dig((await api.rest.git.getRef(ref)).headers, "x-ratelimit-used");
    if (again === null && Number(after) === Number(used) + 1) return;
  }
  throw new Failure("failed", "a repeated request was charged, three times out of three");
}
