import { digestOf } from "../../base/digest.js";
import { dig } from "../../base/documents/conform.js";
import type { KnownChange } from "../../context/host.js";
import { LEDGER_BRANCH } from "../../ledger/paths.js";
import { KNOWN_BOTS } from "../../policy/review-bots.js";
import { isGateName } from "../../verdict/verdict.js";

/** One part of a payload. A missing field reads as empty, so a payload that lacks it proves less. */
interface Fields {
  text(...path: string[]): string;
  number(key: string): number;
  time(key: string): number;
}

/** The changes that an event proves to have happened. */
export function changesInEvent(name: string, payload: unknown): KnownChange[] {
  return changesOf(name, payload).filter(({ at }) => at > 0);
}

/** A digest of what the gates read from a pull request itself. */
export function pullStateOf(pull: { head: string; base: string; title: string; body: string; open: boolean }): string {
  return digestOf([pull.head, pull.base, pull.title, pull.body, pull.open]);
}

/** When a push event's push was made. */
export function pushTimeOf(payload: unknown): number {
  return fieldsOf(dig(payload, "repository")).time("pushed_at");
}

function changesOf(name: string, payload: unknown): KnownChange[] {
  const event = fieldsOf(payload);
  const part = (key: string): Fields => fieldsOf(dig(payload, key));
  const action = event.text("action");
  const pull = part("pull_request");
  switch (name) {
    case "pull_request":
    case "pull_request_target":
      return [pullChange(pull, event.text("before") || undefined)];
    case "pull_request_review":
      return [reviewChange(action, pull, part("review"))];
    case "pull_request_review_comment":
      return action === "deleted" ? [] : inlineChanges(pull, part("comment"));
    case "issue_comment": {
      const [number, comment] = [part("issue").number("number"), part("comment")];
      // A review bot can give its result by editing its comment.
      const isBotEdit = action === "edited" && KNOWN_BOTS.some(({ login }) => login === event.text("sender", "login"));
      if (action !== "created" && !isBotEdit) return [];
      return [
        {
          kind: "comment",
          number,
          id: comment.number("id"),
          at: comment.time(isBotEdit ? "updated_at" : "created_at"),
        },
      ];
    }
    case "push": {
      const branch = /^refs\/heads\/(.+)/.exec(event.text("ref"))?.[1];
      const before = /^0+$/.test(event.text("before")) ? null : event.text("before");
      return branch && branch !== LEDGER_BRANCH ? [{ kind: "push", branch, before, at: pushTimeOf(payload) }] : [];
    }
    case "status":
      if (isGateName(event.text("context"))) return [];
      return [{ kind: "status", sha: event.text("sha"), id: event.number("id"), at: event.time("created_at") }];
    case "check_run": {
      const run = part(name);
      if (action !== "completed" || isGateName(run.text("name"))) return [];
      return [{ kind: "check run", sha: run.text("head_sha"), id: run.number("id"), at: run.time("completed_at") }];
    }
    case "workflow_run":
      return action === "completed" ? [workflowRunChange(part(name))] : [];
    default:
      return [];
  }
}

function pullChange(pull: Fields, before?: string): KnownChange {
  const state = pullStateOf({
    head: pull.text("head", "sha"),
    base: pull.text("base", "ref"),
    title: pull.text("title"),
    body: pull.text("body"),
    open: pull.text("state") === "open",
  });
  return { kind: "pull", number: pull.number("number"), state, before, at: pull.time("updated_at") };
}

function reviewChange(action: string, pull: Fields, review: Fields): KnownChange {
  return {
    kind: "review",
    number: pull.number("number"),
    id: review.number("id"),
    dismissed: action === "dismissed",
    text: action === "edited" ? digestOf(review.text("body")) : undefined,
    // A review has no time for its edit or dismissal, so the pull request's is used.
    at: Math.max(review.time("submitted_at"), pull.time("updated_at")),
  };
}

/** An inline comment is part of a review, so its event proves that review too. */
function inlineChanges(pull: Fields, comment: Fields): KnownChange[] {
  const about = { number: pull.number("number"), at: comment.time("updated_at") };
  const review = comment.number("pull_request_review_id");
  const inline: KnownChange = { kind: "inline comment", id: comment.number("id"), ...about };
  return review ? [inline, { kind: "review", id: review, dismissed: false, ...about }] : [inline];
}

function workflowRunChange(run: Fields): KnownChange {
  const failedOnPush = run.text("event") === "push" && run.text("conclusion") === "failure";
  return {
    kind: "workflow run",
    sha: run.text("head_sha"),
    id: run.number("id"),
    attempt: run.number("run_attempt"),
    branch: failedOnPush ? run.text("head_branch") : undefined,
    at: run.time("updated_at"),
  };
}

function fieldsOf(part: unknown): Fields {
  const text = (...path: string[]): string => String(dig(part, ...path) ?? "");
  const number = (key: string): number => Number(text(key)) || 0;
  // A push event gives its repository's times in seconds. All other times are ISO dates.
  return { text, number, time: (key) => number(key) * 1000 || Date.parse(text(key)) || 0 };
}
