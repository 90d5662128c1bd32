import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import { isGateName } from "../../verdict/verdict.js";
import type { Poster } from "../protect/rules/rulesets.js";
import { type Diagnosis, warning } from "./rules/diagnosis.js";

export function postedTwice(workflow: string, poster: Poster | null): Diagnosis {
  const repair =
    poster?.kind === "action"
      ? "uninstall the App from this repository"
      : `give Teamgate's step in ${workflow} the input publish: false`;
  return warning(
    "events",
    `both the App and ${workflow} publish the gates, so a command can be answered twice`,
    repair,
  );
}

/** Looks at the newest open pull request, because older ones keep the results of an App that was uninstalled. */
export async function hasAppPosted({ repo }: RepoContext): Promise<boolean> {
  const checks = await attempt(async () => {
    const [newest] = (await repo.pulls.open()).toSorted((a, b) => b.number - a.number);
    return newest ? repo.results.checkRuns(newest.head.sha) : [];
  });
  return !(checks instanceof Failure) && checks.some(({ name, isFromActions }) => isGateName(name) && !isFromActions);
}
