import { commentJson, issueJson, labelJson } from "../payloads/issues.js";
import { pullDetailJson } from "../payloads/pulls.js";
import { emit } from "./emit.js";
import { both, was, wasIn } from "./lags.js";
import { bytes, characters, limit, refuse } from "./refusal.js";
import {
  type Actor,
  type Comment,
  type Issue,
  isPull,
  type Json,
  type Reaction,
  type Repo,
  type Review,
  type ReviewComment,
} from "./state.js";

export type IssueText = { title?: string; body?: string | null };

/** Sends `pull_request` for a pull request and `issues` for an issue. */
export function announce(repo: Repo, by: Actor, issue: Issue, action: string, extra: Json = {}) {
  repo.world.touch(issue);
  if (!isPull(issue)) emit(repo, by, "issues", () => ({ action, issue: issueJson(repo, issue), ...extra }));
  else
    emit(repo, by, "pull_request", () => ({
      action,
      number: issue.number,
      pull_request: pullDetailJson(repo, issue),
      ...extra,
    }));
}

function checkText({ title, body }: IssueText) {
  limit("title", characters(title), 256);
  limit("body", characters(body), 65_536);
}

export function newIssue(repo: Repo, by: Actor, { title = "", body }: IssueText): Issue {
  checkText({ title, body });
  const numbers = { id: repo.world.nextId(), number: repo.issues.size + 1 };
  repo.world.account(by.login);
  return {
    ...repo.world.stamp(),
    ...numbers,
    by,
    title,
    body: body || null,
    state: "open",
    labels: [],
    comments: [],
    reactions: [],
  };
}

export function openIssue(repo: Repo, by: Actor, text: IssueText, labels: string[] = []) {
  if (!repo.hasIssues) refuse(410, "Issues are disabled for this repo");
  const issue = { ...newIssue(repo, by, text), labels };
  repo.issues.set(issue.number, issue);
  announce(repo, by, issue, "opened");
  return issue;
}

function noteEdit({ world }: Repo, { login }: Actor, item: Pick<Issue, "body" | "edits">, body: string) {
  item.edits = [...(item.edits ?? []), { login, at: world.clock.iso(), before: item.body ?? "", body }];
}

/** Changes the text of a comment or review, and gives the event's `changes`. */
export function rewrite(repo: Repo, by: Actor, item: Comment | Review | ReviewComment, body: string) {
  const changes = { body: { from: item.body } };
  noteEdit(repo, by, item, body);
  repo.world.touch(Object.assign(item, { body }));
  return changes;
}

export function editIssue(repo: Repo, by: Actor, issue: Issue, text: IssueText, otherChanges: Json = {}) {
  checkText(text);
  const changes = { ...otherChanges };
  const { title = issue.title, body = issue.body } = text;
  if (title !== issue.title) changes.title = { from: issue.title };
  if ((body || null) !== issue.body) changes.body = { from: issue.body ?? "" };
  if (changes.title || changes.body)
    repo.world.lags.note("body", issue.number, () => was(issue, "title", "body", "edits", "updated", "order"));
  if (changes.body) noteEdit(repo, by, issue, body ?? "");
  Object.assign(issue, { title, body: body || null });
  if (Object.keys(changes).length > 0) announce(repo, by, issue, "edited", { changes });
}

export function setIssueState(repo: Repo, by: Actor, issue: Issue, state: Issue["state"], reason = "completed") {
  if (issue.state === state) return;
  repo.world.lags.note("open-list", issue.number, () => was(issue, "state", "closed"));
  const closing = state === "closed";
  Object.assign(issue, {
    state,
    closed: closing ? repo.world.clock.iso() : undefined,
    stateReason: closing ? reason : "reopened",
  });
  announce(repo, by, issue, closing ? "closed" : "reopened");
}

export function setLabels(repo: Repo, by: Actor, issue: Issue, labels: string[]) {
  const before = issue.labels;
  issue.labels = [...new Set(labels)];
  for (const name of new Set([...before, ...labels])) {
    if (before.includes(name) === labels.includes(name)) continue;
    announce(repo, by, issue, labels.includes(name) ? "labeled" : "unlabeled", { label: labelJson(name) });
  }
}

function announceComment(repo: Repo, by: Actor, comment: Comment, action: string, changes?: Json) {
  repo.world.touch(comment.issue);
  emit(repo, by, "issue_comment", () => ({
    action,
    changes,
    issue: issueJson(repo, comment.issue),
    comment: commentJson(repo, comment),
  }));
}

export function checkComment(body: string) {
  if (!body?.trim()) refuse(422, "Validation Failed: body cannot be blank");
  limit("body", bytes(body), 262_144);
}

/** Lets reads miss that a comment came or went. */
function mayLag(repo: Repo, { id, issue }: Comment) {
  repo.world.lags.note("comments", issue.number, () => both(was(issue, "comments"), wasIn(repo, "comments", id)));
}

export function addComment(repo: Repo, by: Actor, issue: Issue, body: string) {
  checkComment(body);
  repo.world.account(by.login);
  const comment: Comment = { ...repo.world.stamp(), id: repo.world.nextId(), issue, by, body, reactions: [] };
  mayLag(repo, comment);
  issue.comments = [...issue.comments, comment];
  repo.comments.set(comment.id, comment);
  announceComment(repo, by, comment, "created");
  return comment;
}

export function editComment(repo: Repo, by: Actor, comment: Comment, body: string) {
  checkComment(body);
  repo.world.lags.note("comments", comment.issue.number, () => was(comment, "body", "edits", "updated", "order"));
  announceComment(repo, by, comment, "edited", rewrite(repo, by, comment, body));
}

export function deleteComment(repo: Repo, by: Actor, comment: Comment) {
  mayLag(repo, comment);
  repo.comments.delete(comment.id);
  comment.issue.comments = comment.issue.comments.filter((other) => other !== comment);
  announceComment(repo, by, comment, "deleted");
}

export function react({ world }: Repo, { login }: Actor, comment: { reactions: Reaction[] }, content: string) {
  const existing = comment.reactions.find((each) => each.login === login && each.content === content);
  const reaction = existing ?? { id: world.nextId(), login, content, created: world.clock.iso() };
  if (!existing) comment.reactions.push(reaction);
  return { reaction, isNew: !existing };
}
