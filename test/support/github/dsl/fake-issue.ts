import {
  addComment,
  deleteComment,
  editComment,
  editIssue,
  type IssueText,
  react,
  setIssueState,
  setLabels,
} from "../model/issues.js";
import type { Comment, Issue, Repo } from "../model/state.js";
import { issueUrl } from "../payloads/issues.js";
import { acting } from "./commit-spec.js";

class FakeComment {
  #repo: Repo;
  #comment: Comment;

  constructor(repo: Repo, comment: Comment) {
    this.#repo = repo;
    this.#comment = comment;
  }

  get id() {
    return this.#comment.id;
  }
  get by() {
    return this.#comment.by.login;
  }
  get body() {
    return this.#comment.body;
  }
  /** Their names, such as "+1" and "confused", oldest first. */
  get reactions() {
    return this.#comment.reactions.map(({ content }) => content);
  }
  /** Who gave this reaction. */
  reactors(content: string) {
    return this.#comment.reactions.filter((each) => each.content === content).map(({ login }) => login);
  }

  edit(body: string, by = this.by) {
    editComment(this.#repo, acting(this.#repo, by), this.#comment, body);
  }

  delete(by = this.by) {
    deleteComment(this.#repo, acting(this.#repo, by), this.#comment);
  }

  react(by: string, content: string) {
    react(this.#repo, acting(this.#repo, by), this.#comment, content);
  }
}

export class FakeIssue<Model extends Issue = Issue> {
  protected repo: Repo;
  /** The fake's own record, for what the methods here do not reach. Changing it sends no event. */
  model: Model;

  constructor(repo: Repo, model: Model) {
    this.repo = repo;
    this.model = model;
  }

  get number() {
    return this.model.number;
  }
  get title() {
    return this.model.title;
  }
  get body() {
    return this.model.body;
  }
  get state() {
    return this.model.state;
  }
  get by() {
    return this.model.by.login;
  }
  get url() {
    return issueUrl(this.repo, this.model);
  }
  get labels() {
    return [...this.model.labels];
  }
  get comments() {
    return this.model.comments.map((comment) => new FakeComment(this.repo, comment));
  }

  comment(by: string, body: string) {
    return new FakeComment(this.repo, addComment(this.repo, acting(this.repo, by), this.model, body));
  }

  edit(text: IssueText, by = this.by) {
    editIssue(this.repo, acting(this.repo, by), this.model, text);
  }

  react(by: string, content: string) {
    react(this.repo, acting(this.repo, by), this.model, content);
  }

  label(name: string, by = "maintainer") {
    setLabels(this.repo, acting(this.repo, by), this.model, [...this.labels, name]);
  }

  unlabel(name: string, by = "maintainer") {
    setLabels(
      this.repo,
      acting(this.repo, by),
      this.model,
      this.labels.filter((each) => each !== name),
    );
  }

  close(by = "maintainer") {
    setIssueState(this.repo, acting(this.repo, by), this.model, "closed");
  }

  reopen(by = "maintainer") {
    setIssueState(this.repo, acting(this.repo, by), this.model, "open");
  }
}
