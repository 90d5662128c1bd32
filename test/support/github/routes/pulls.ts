import { mergeTrees } from "../git/merge.js";
import { type Request, route } from "../http/route.js";
import { mergePull } from "../model/merging.js";
import { checkMerge } from "../model/protection.js";
import { editPull, openPull, setPullState } from "../model/pulls.js";
import { attempted, found } from "../model/refusal.js";
import { isPull, type Pull, pullsOf, type Repo, tipOf, user } from "../model/state.js";
import { commitJson, fileJson } from "../payloads/commits.js";
import { contentsOf, pullDetailJson, pullJson } from "../payloads/pulls.js";
import { editable } from "./issues.js";
import { inState, sorted } from "./listing.js";

const [READ, WRITE] = ["pull_requests:read", "pull_requests:write"];

export function pullIn({ repo, params }: Request) {
  const issue = found(repo.issues.get(Number(params.pull_number)));
  return found(isPull(issue) ? issue : undefined);
}

function mergeability(repo: Repo, pull: Pull) {
  if (pull.state === "closed") return {};
  const mergeable = mergeTrees(repo.git, found(tipOf(repo, pull.baseRef)), pull.headSha) !== undefined;
  const blocked = "reason" in attempted(() => checkMerge(repo, user(""), pull.stackBase ?? pull.baseRef, pull.headSha));
  return { mergeable, mergeable_state: !mergeable ? "dirty" : pull.draft ? "draft" : blocked ? "blocked" : "clean" };
}

function listPulls({ repo, query, page }: Request) {
  // A `head` without its owner is ignored, as on GitHub.
  const fromHead = (pull: Pull) =>
    !query.head?.includes(":") || query.head === `${pull.headRepo.owner}:${pull.headRef}`;
  const pulls = pullsOf(repo).filter(
    (pull) => inState(pull, query) && fromHead(pull) && (query.base ?? pull.baseRef) === pull.baseRef,
  );
  return page(sorted(pulls, query, query.sort === "updated" ? "asc" : "desc")).map((pull) => pullJson(repo, pull));
}

function createPull({ world, repo, by, body: { title, body, head, base, draft } }: Request) {
  const [headRef, owner = repo.owner] = head.split(":").reverse();
  const headRepo = found(world.findRepo(`${owner}/${repo.name}`));
  return pullDetailJson(repo, openPull(repo, by, { title, body, draft, headRepo, headRef, baseRef: base }));
}

function updatePull(request: Request) {
  const { repo, by, body } = request;
  const pull = editable(request, pullIn(request));
  editPull(repo, by, pull, body);
  if (body.state) setPullState(repo, by, pull, body.state);
  return pullDetailJson(repo, pull);
}

export const pullRoutes = [
  route("GET ~/pulls", READ, listPulls),
  route("POST ~/pulls", WRITE, createPull, "read"),
  route("GET ~/pulls/{pull_number}", READ, (r) => ({
    ...pullDetailJson(r.repo, pullIn(r)),
    ...mergeability(r.repo, pullIn(r)),
  })),
  route("PATCH ~/pulls/{pull_number}", WRITE, updatePull, "read"),
  route("GET ~/pulls/{pull_number}/files", READ, (r) =>
    r.page(contentsOf(r.repo, pullIn(r)).files.slice(0, 3000)).map((each) => fileJson(r.repo, each)),
  ),
  route("GET ~/pulls/{pull_number}/commits", READ, (r) =>
    r.page(contentsOf(r.repo, pullIn(r)).commits.slice(0, 250)).map((each) => commitJson(r.repo, each)),
  ),
  route("PUT ~/pulls/{pull_number}/merge", "contents:write", (request) => {
    const { sha, merge_method: method, commit_title: title, commit_message: message } = request.body;
    const merged = mergePull(request.repo, request.by, pullIn(request), { sha, method, title, message });
    return { sha: merged, merged: true, message: "Pull Request successfully merged" };
  }),
];
