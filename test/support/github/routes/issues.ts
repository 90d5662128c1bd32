import { Reply, type Request, route } from "../http/route.js";
import {
  addComment,
  deleteComment,
  editComment,
  editIssue,
  openIssue,
  react,
  setIssueState,
  setLabels,
} from "../model/issues.js";
import { setPullState } from "../model/pulls.js";
import { found, refuse } from "../model/refusal.js";
import { hasRole } from "../model/roles.js";
import { type Actor, isPull, type Json, type Reaction, type Repo } from "../model/state.js";
import { userJson } from "../payloads/accounts.js";
import { commentJson, issueJson, labelJson } from "../payloads/issues.js";
import { inState, sorted } from "./listing.js";

const [READ, WRITE] = ["issues|pull_requests:read", "issues|pull_requests:write"];

const issueIn = ({ repo, params }: Request) => found(repo.issues.get(Number(params.issue_number)));
const commentIn = ({ repo, params }: Request) => found(repo.comments.get(Number(params.comment_id)));
const names = (labels: Json[] = []) => labels.map((label) => label.name ?? label);
const reactionJson = (repo: Repo, { id, login, content, created }: Reaction) => ({
  id,
  content,
  created_at: created,
  user: userJson(repo.world, login),
});

/** People may change what they wrote themselves; anything else takes write access. */
export function editable<T extends { by: Actor }>({ repo, by }: Request, item: T) {
  return by.app || by.login === item.by.login || hasRole(repo, by.login, "write")
    ? item
    : refuse(403, "Must have write access to the repository");
}

function listIssues({ repo, query, page }: Request) {
  const labels: string[] = query.labels?.split(",") ?? [];
  const issues = [...repo.issues.values()].filter(
    (issue) =>
      inState(issue, query) &&
      (query.creator ?? issue.by.login) === issue.by.login &&
      labels.every((name) => issue.labels.includes(name)),
  );
  return page(sorted(issues, query, "desc")).map((issue) => issueJson(repo, issue));
}

function updateIssue(request: Request) {
  const { repo, by, body } = request;
  const issue = editable(request, issueIn(request));
  editIssue(repo, by, issue, body);
  if (body.labels) setLabels(repo, by, issue, names(body.labels));
  if (body.state && isPull(issue)) setPullState(repo, by, issue, body.state);
  else if (body.state) setIssueState(repo, by, issue, body.state, body.state_reason ?? undefined);
  return issueJson(repo, issue);
}

function addLabels(request: Request) {
  const { repo, by, body } = request;
  const issue = issueIn(request);
  setLabels(repo, by, issue, [...issue.labels, ...names(body.labels ?? body)]);
  return issue.labels.map(labelJson);
}

function removeLabel(request: Request) {
  const { repo, by, params } = request;
  const issue = issueIn(request);
  if (!issue.labels.includes(params.name)) refuse(404, "Label does not exist");
  setLabels(
    repo,
    by,
    issue,
    issue.labels.filter((name) => name !== params.name),
  );
  return issue.labels.map(labelJson);
}

function updateComment(request: Request) {
  const comment = editable(request, commentIn(request));
  editComment(request.repo, request.by, comment, request.body.body);
  return commentJson(request.repo, comment);
}

export function reactionRoutes(
  path: string,
  permission: string,
  itemIn: (request: Request) => { reactions: Reaction[] },
) {
  const list = (r: Request) =>
    r
      .page(itemIn(r).reactions.filter(({ content }) => (r.query.content ?? content) === content))
      .map((each) => reactionJson(r.repo, each));
  const create = (r: Request) => {
    const { reaction, isNew } = react(r.repo, r.by, itemIn(r), r.body.content);
    return new Reply(isNew ? 201 : 200, reactionJson(r.repo, reaction));
  };
  return [
    route(`GET ${path}/reactions`, `${permission}:read`, list),
    route(`POST ${path}/reactions`, `${permission}:write`, create, "read"),
  ];
}

/** Of all the kinds of event, only a change of base and a review's dismissal are kept. */
function listEvents(request: Request) {
  const issue = issueIn(request);
  if (!isPull(issue)) return [];
  const events = [
    ...issue.retargets.map((each) => ({ ...each, event: "base_ref_changed" })),
    ...issue.dismissals.map(({ review, before, message, ...each }) => ({
      ...{ ...each, event: "review_dismissed" },
      dismissed_review: { review_id: review.id, state: before.toLowerCase(), dismissal_message: message },
    })),
  ];
  return request.page(events.sort((a, b) => a.id - b.id)).map(({ login, at, ...event }) => ({
    ...{ ...event, node_id: `E_${event.id}`, url: "", created_at: at, actor: userJson(request.repo.world, login) },
    ...{ commit_id: null, commit_url: null, performed_via_github_app: null },
  }));
}

export const issueRoutes = [
  route("GET ~/issues/{issue_number}/events", READ, listEvents),
  route("GET ~/issues", "issues:read", listIssues),
  route(
    "POST ~/issues",
    "issues:write",
    ({ repo, by, body }) => issueJson(repo, openIssue(repo, by, body, names(body.labels))),
    "read",
  ),
  route("GET ~/issues/{issue_number}", READ, (r) => issueJson(r.repo, issueIn(r))),
  route("PATCH ~/issues/{issue_number}", WRITE, updateIssue, "read"),
  route("GET ~/issues/{issue_number}/labels", READ, (r) => r.page(issueIn(r).labels).map(labelJson)),
  route("POST ~/issues/{issue_number}/labels", WRITE, addLabels, "triage"),
  route("DELETE ~/issues/{issue_number}/labels/{name}", WRITE, removeLabel, "triage"),
  route("GET ~/issues/{issue_number}/comments", READ, (r) =>
    r.page(sorted(issueIn(r).comments, { since: r.query.since }, "asc")).map((each) => commentJson(r.repo, each)),
  ),
  route(
    "POST ~/issues/{issue_number}/comments",
    WRITE,
    (r) => commentJson(r.repo, addComment(r.repo, r.by, issueIn(r), r.body.body)),
    "read",
  ),
  route("GET ~/issues/comments", READ, ({ repo, query, page }) => {
    // GitHub ignores `direction` unless `sort` is given too.
    const order = query.sort ? query : { since: query.since };
    return page(sorted([...repo.comments.values()], order, "asc")).map((comment) => commentJson(repo, comment));
  }),
  route("GET ~/issues/comments/{comment_id}", READ, (r) => commentJson(r.repo, commentIn(r))),
  route("PATCH ~/issues/comments/{comment_id}", WRITE, updateComment, "read"),
  route(
    "DELETE ~/issues/comments/{comment_id}",
    WRITE,
    (r) => deleteComment(r.repo, r.by, editable(r, commentIn(r))),
    "read",
  ),
  ...reactionRoutes("~/issues/comments/{comment_id}", "issues|pull_requests", commentIn),
  ...reactionRoutes("~/issues/{issue_number}", "issues|pull_requests", issueIn),
];
