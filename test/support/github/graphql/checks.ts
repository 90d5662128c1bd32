import { ACTIONS, type CheckRun, type Json, type Repo, type Status } from "../model/state.js";
import { webUrl } from "../payloads/accounts.js";
import { newest } from "../routes/checks.js";
import { actorNode, type Context, connection, ids, type Node, need, needing } from "./node.js";

const upper = (text: string | null) => text?.toUpperCase() ?? null;
const latest = (runs: CheckRun[]) => newest(runs, (run) => `${run.suite} ${run.name}`).reverse();

function statusNode({ world }: Repo, { id, by, context, state, description, target_url, created }: Status): Node {
  return {
    ...ids("StatusContext", id),
    ...{ context, description, state: upper(state), targetUrl: target_url, createdAt: created, updatedAt: created },
    creator: () => actorNode(world, by.login),
  };
}

function checkRunNode(repo: Repo, run: CheckRun): Node {
  const { title = null, summary = null, text = null } = run.output;
  const url = webUrl(repo, `/runs/${run.id}`);
  return {
    ...ids("CheckRun", run.id),
    ...{ name: run.name, status: upper(run.status), conclusion: upper(run.conclusion), title, summary, text },
    ...{ startedAt: run.started_at, completedAt: run.completed_at, externalId: run.external_id },
    ...{ url, permalink: url, detailsUrl: run.details_url ?? url },
    checkSuite: () => suiteNode(repo, run),
    annotations: (page: Json) =>
      connection(run.annotations, page, ({ path, message, title = null, annotation_level }) => ({
        ...{ path, message, title },
        annotationLevel: upper(annotation_level),
      })),
  };
}

/** The suite of which this is the newest run. */
function suiteNode(repo: Repo, { suite, app, head_sha, status, conclusion }: CheckRun): Node {
  return {
    ...ids("CheckSuite", suite),
    ...{ status: upper(status), conclusion: upper(conclusion) },
    app: { ...ids("App", app.id), slug: app.slug, name: app.slug },
    checkRuns: ({ filterBy, ...page }: Json) => {
      const { checkType, checkName, appId } = filterBy ?? {};
      const all = (repo.checkRuns.get(head_sha) ?? []).filter(
        (run) => run.suite === suite && (checkName ?? run.name) === run.name && (appId ?? app.id) === app.id,
      );
      return connection(checkType === "ALL" ? all : latest(all), page, (run) => checkRunNode(repo, run));
    },
    workflowRun: (_: Json, context: Context) => {
      const run = repo.runs.find((each) => each.suite === suite);
      if (!run) return null;
      need("actions:read", repo, context);
      return {
        ...ids("WorkflowRun", run.id),
        ...{ event: run.event, runAttempt: run.attempt, createdAt: run.created, updatedAt: run.updated },
        url: webUrl(repo, `/actions/runs/${run.id}`),
        workflow: { ...ids("Workflow", run.workflow.id), name: run.workflow.name },
      };
    },
  };
}

function overall(statuses: Status[], runs: CheckRun[] = []) {
  const ends = [...statuses.map(({ state }) => state), ...runs.map(({ conclusion }) => conclusion ?? "pending")];
  if (ends.some((end) => !["success", "neutral", "skipped", "pending"].includes(end))) return "FAILURE";
  return ends.includes("pending") ? "PENDING" : "SUCCESS";
}

/** A commit's fields for its statuses and check runs. */
export function resultFields(repo: Repo, sha: string): Node {
  const statuses = () => newest(repo.statuses.get(sha) ?? [], ({ context }) => context.toLowerCase()).reverse();
  const runs = repo.checkRuns.get(sha) ?? [];
  return {
    status: needing("statuses:read", repo, () => {
      const contexts = statuses().map((status) => statusNode(repo, status));
      const context = ({ name }: Json) => contexts.find((each) => each.context.toLowerCase() === name.toLowerCase());
      return contexts.length > 0 ? { state: overall(statuses()), contexts, context } : null;
    }),
    checkSuites: needing("checks:read", repo, ({ filterBy, ...page }) => {
      const { checkName, appId } = filterBy ?? {};
      const wanted = runs.filter((run) => (checkName ?? run.name) === run.name && (appId ?? run.app.id) === run.app.id);
      // A workflow run has a suite even if it has no job, and gives it its conclusion.
      const ofWorkflows = repo.runs
        .filter((run) => run.sha === sha && !checkName && (appId ?? ACTIONS.id) === ACTIONS.id)
        .map(({ suite, conclusion }) => {
          return { suite, conclusion, app: ACTIONS, head_sha: sha, status: conclusion ? "completed" : "in_progress" };
        });
      const suites = newest([...wanted, ...ofWorkflows] as CheckRun[], (run) => run.suite).reverse();
      return connection(suites, page, (run) => suiteNode(repo, run));
    }),
    statusCheckRollup: needing("statuses:read", repo, (_, context) => {
      need("checks:read", repo, context);
      const all = [...latest(runs), ...statuses()];
      const toNode = (each: CheckRun | Status) => ("suite" in each ? checkRunNode(repo, each) : statusNode(repo, each));
      const commit = () => resultFields(repo, sha);
      const contexts = (page: Json) => connection(all, page, toNode);
      return all.length > 0 ? { state: overall(statuses(), latest(runs)), contexts, commit } : null;
    }),
  };
}
