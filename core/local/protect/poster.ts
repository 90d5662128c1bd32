import { Failure } from "../../base/failure.js";
import { inParallel } from "../../base/in-parallel.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { RequiredCheck } from "../../ports/rulesets.js";
import { isWorkflowPath, readWorkflow, type Workflow } from "../init/rules/workflows.js";
import type { Administration } from "./administration.js";
import { type Poster, pinnedId } from "./rules/rulesets.js";

export const ACTIONS_SLUG = "github-actions";

/** The --app and --action options. `app` is a slug or an id. */
export interface PosterOptions {
  app?: string;
  action?: boolean;
}

/** Who posts the gates: the App or Action in the options, or else the App that `required` names for the gates. */
export async function findPoster(
  admin: Administration,
  options: PosterOptions,
  required: readonly RequiredCheck[],
): Promise<Poster | null> {
  const named = options.action ? ACTIONS_SLUG : (options.app ?? pinnedId(required)?.toString());
  return named === undefined ? null : posterNamed(admin, named);
}

/** GitHub Actions has a different App id on each Enterprise Server. Null if the token cannot look it up. */
export async function actionsPoster(admin: Administration): Promise<Poster | null> {
  const app = await admin.app(ACTIONS_SLUG);
  return app && { kind: "action", id: app.id, slug: app.slug };
}

export async function posterNamed(admin: Administration, named: string): Promise<Poster> {
  if (/^\d+$/.test(named)) {
    const id = Number(named);
    return { kind: id === (await actionsPoster(admin))?.id ? "action" : "app", id, slug: null };
  }
  // A private App is hidden from most tokens, but an organization's owner sees its installation.
  const found = (await admin.app(named)) ?? (await admin.installations())?.find(({ slug }) => slug === named);
  if (found) return { kind: named === ACTIONS_SLUG ? "action" : "app", id: found.id, slug: named };
  const message = `there is no App named ${named}, or this token cannot see it`;
  throw new Failure("app", message, "pass --app with the App ID from its settings page");
}

/** The workflows of the default branch, or null when it has more files than GitHub lists. */
export async function mergedWorkflows({ repo, about, tipOf }: RepoContext): Promise<Workflow[] | null> {
  const tip = await tipOf(about.defaultBranch);
  const tree = tip && (await repo.history.tree(tip));
  if (!tip || !tree) return null;
  const files = tree.filter(({ path, mode }) => isWorkflowPath(path) && mode.startsWith("100"));
  const workflows = await inParallel(files, async ({ path }) =>
    readWorkflow(path, (await repo.files.read(tip, path)) ?? ""),
  );
  return workflows.filter((workflow) => workflow !== null);
}
