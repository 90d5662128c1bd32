import { checkRunJson, statusEventJson } from "../payloads/checks.js";
import { emit } from "./emit.js";
import { bytes, characters, limit, refuse } from "./refusal.js";
import { type Actor, type CheckRun, type Json, type Repo, resolve, type Status } from "./state.js";

export type Result = {
  kind: "check-run" | "status";
  id: number;
  state: Status["state"];
  /** A check run's title, or a status's description. */
  title: string;
  summary: string;
  text: string;
  annotations: Json[];
  url?: string;
  conclusion?: string | null;
};

const commitOf = (repo: Repo, sha: string) => resolve(repo, sha) ?? refuse(422, `No commit found for SHA: ${sha}`);

function append<T>(lists: Map<string, T[]>, sha: string, item: T) {
  lists.set(sha, [...(lists.get(sha) ?? []), item]);
  return item;
}

export function postStatus(
  repo: Repo,
  by: Actor,
  ref: string,
  { state, context = "default", description = null, target_url = null }: Json,
) {
  const sha = commitOf(repo, ref);
  limit("description", characters(description), 140);
  if (
    (repo.statuses.get(sha) ?? []).filter((each) => each.context.toLowerCase() === context.toLowerCase()).length >= 1000
  )
    refuse(422, "Validation Failed: This SHA and context has reached the maximum number of statuses.");
  const status: Status = {
    id: repo.world.nextId(),
    by,
    state,
    context,
    description,
    target_url,
    created: repo.world.clock.iso(),
  };
  append(repo.statuses, sha, status);
  emit(repo, by, "status", () => statusEventJson(repo, sha, status));
  return status;
}

function checkLimits({ output = {}, actions = [], status, conclusion }: Json) {
  if (status === "completed" && !conclusion) refuse(422, "Validation Failed: a completed check run needs a conclusion");
  if (conclusion === "stale") refuse(422, "Validation Failed: only GitHub can mark a check run stale");
  for (const field of ["summary", "text"]) limit(field, bytes(output[field]), 65_535);
  limit("actions", actions.length, 3);
  limit("annotations", output.annotations?.length ?? 0, 50);
  for (const annotation of output.annotations ?? []) {
    limit("annotation title", characters(annotation.title), 255);
    for (const field of ["message", "raw_details"]) limit(`annotation ${field}`, bytes(annotation[field]), 65_536);
  }
}

function applyFields(repo: Repo, run: CheckRun, fields: Json) {
  const { annotations = [], ...output } = fields.output ?? {};
  for (const key of ["name", "external_id", "details_url", "started_at"] as const) run[key] = fields[key] ?? run[key];
  Object.assign(run.output, output);
  run.annotations.push(...annotations);
  // A completed run cannot be relied on to start again, so here it never does.
  if (fields.conclusion)
    Object.assign(run, {
      status: "completed",
      conclusion: fields.conclusion,
      completed_at: fields.completed_at ?? repo.world.clock.iso(),
    });
  else if (!run.conclusion) run.status = fields.status ?? run.status;
}

export const announceCheckRun = (repo: Repo, by: Actor, run: CheckRun, action: string) =>
  emit(repo, by, "check_run", () => ({ action, check_run: checkRunJson(repo, run, true) }));

export function createCheckRun(repo: Repo, by: Actor, fields: Json, workflowSuite?: number) {
  const app = by.app ?? refuse(403, "You must authenticate via a GitHub App.");
  const head_sha = commitOf(repo, fields.head_sha);
  checkLimits(fields);
  const suite = workflowSuite ?? repo.suites.get(`${app.id} ${head_sha}`) ?? repo.world.nextId();
  if (!workflowSuite) repo.suites.set(`${app.id} ${head_sha}`, suite);
  const run: CheckRun = {
    ...{ id: repo.world.nextId(), app, suite, head_sha, name: fields.name, status: "queued", conclusion: null },
    ...{
      started_at: repo.world.clock.iso(),
      completed_at: null,
      external_id: "",
      details_url: null,
      output: {},
      annotations: [],
    },
  };
  applyFields(repo, run, fields);
  append(repo.checkRuns, head_sha, run);
  announceCheckRun(repo, by, run, "created");
  if (run.conclusion) announceCheckRun(repo, by, run, "completed");
  return run;
}

export function updateCheckRun(repo: Repo, by: Actor, run: CheckRun, fields: Json) {
  if (by.app?.id !== run.app.id)
    refuse(403, "Invalid app_id: a check run can only be changed by the App that created it");
  checkLimits(fields);
  applyFields(repo, run, fields);
  if (fields.conclusion) announceCheckRun(repo, by, run, "completed");
}

/** The newest check run and the newest status of that name, the later of the two first. */
export function resultsOf(repo: Repo, sha: string, name: string, appId?: number) {
  const from = (id?: number) => !appId || appId === -1 || id === appId;
  const run = repo.checkRuns.get(sha)?.findLast((each) => each.name === name && from(each.app.id));
  const status = repo.statuses
    .get(sha)
    ?.findLast((each) => each.context.toLowerCase() === name.toLowerCase() && from(each.by.app?.id));
  return [...(run ? [runResult(run)] : []), ...(status ? [statusResult(status)] : [])].sort((a, b) => b.id - a.id);
}

function runResult({ id, conclusion, output, annotations, details_url }: CheckRun): Result {
  const state = !conclusion
    ? "pending"
    : ["success", "neutral", "skipped"].includes(conclusion)
      ? "success"
      : "failure";
  const { title = "", summary = "", text = "" } = output;
  return {
    kind: "check-run",
    id,
    state,
    conclusion,
    title,
    summary,
    text,
    annotations: [...annotations],
    url: details_url ?? undefined,
  };
}

function statusResult({ id, state, description, target_url }: Status): Result {
  const title = description ?? "";
  return { kind: "status", id, state, title, summary: title, text: "", annotations: [], url: target_url ?? undefined };
}
