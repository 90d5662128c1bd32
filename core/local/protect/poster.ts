import { Failure } from "../../base/failure.js";
import type { Administration } from "./ports.js";
import type { Poster } from "./rules/rulesets.js";

const ACTIONS_SLUG = "github-actions";

/** The --app and --action options. `app` is a slug or an id. */
export interface PosterOptions {
  app?: string;
  action?: boolean;
}

/** Who posts the gates: the App or Action in the options, or else the App id that the rules already require. */
export async function findPoster(
  admin: Administration,
  { app, action }: PosterOptions,
  pinnedTo: number | null,
): Promise<Poster | null> {
  const named = action ? ACTIONS_SLUG : (app ?? pinnedTo?.toString());
  if (named === undefined) return null;
  // GitHub Actions has a different App id on each Enterprise Server, so look it up.
  if (/^\d+$/.test(named)) {
    const id = Number(named);
    return { kind: id === (await admin.app(ACTIONS_SLUG))?.id ? "action" : "app", id, slug: null };
  }
  // A private App is hidden from most tokens, but an organization's owner sees its installation.
  const found = (await admin.app(named)) ?? (await admin.installations())?.find(({ slug }) => slug === named);
  if (!found)
    throw new Failure(
      "app",
      `there is no App named ${named}, or this token cannot see it`,
      "pass --app with the App ID from its settings page",
    );
  return { kind: named === ACTIONS_SLUG ? "action" : "app", id: found.id, slug: named };
}
