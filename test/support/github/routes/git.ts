import { contains } from "../git/history.js";
import { type Changes, DIRECTORY, type Entry, typeOf } from "../git/object-store.js";
import { type Request, route } from "../http/route.js";
import { checkRefWrite } from "../model/protection.js";
import { setRef } from "../model/refs.js";
import { found, refuse } from "../model/refusal.js";
import { branchOf, type Json, NO_SHA, type Repo, resolve } from "../model/state.js";
import { gitCommitJson, refJson } from "../payloads/commits.js";
import { base64 } from "./contents.js";

const existingRef = (repo: Repo, ref: string) => repo.refs.get(ref) ?? refuse(422, "Reference does not exist");
const existingCommit = (repo: Repo, sha: string) =>
  repo.git.commits.has(sha) ? sha : refuse(422, "Object does not exist");

function writeRef({ repo, by }: Request, ref: string, sha?: string) {
  if (ref.startsWith("refs/pull/")) refuse(422, "refs/pull/* is read-only.");
  checkRefWrite(repo, by, ref, sha);
  setRef(repo, by, ref, sha);
  return sha && refJson(repo, ref);
}

function treeNamed(repo: Repo, name: string) {
  if (repo.git.trees.has(name)) return name;
  const [ref = "", path = ""] = name.split(":");
  const commit = resolve(repo, ref);
  const entry = commit ? repo.git.entry(repo.git.commit(commit).tree, path) : undefined;
  return entry?.mode === DIRECTORY ? entry.sha : undefined;
}

function treeJson({ git }: Repo, sha: string, recursive = false) {
  const entries = [...(recursive ? git.walk(sha) : git.tree(sha))];
  const json = ([path, e]: [string, Entry]) => ({
    path,
    mode: e.mode.padStart(6, "0"),
    type: typeOf(e),
    sha: e.sha,
    size: git.blobs.get(e.sha)?.length,
  });
  return { sha, truncated: entries.length > 100_000, tree: entries.slice(0, 100_000).map(json) };
}

function entryFrom({ git }: Repo, base: string, { path, mode, sha, content }: Json) {
  if (!path || path.split("/").some((part: string) => ["", ".", "..", ".git"].includes(part)))
    refuse(422, "tree.path contains a malformed path component");
  if (!mode) refuse(422, "Must supply a valid tree.mode");
  if ((sha === undefined) === (content === undefined)) refuse(422, "Must supply either tree.sha or tree.content");
  if (sha === null) return git.entry(base, path) ? null : refuse(422, "GitRPC::BadObjectState");
  if (sha && mode !== "160000" && !(mode === "040000" ? git.trees : git.blobs).has(sha))
    refuse(422, `tree.sha ${sha} is not valid`);
  return { mode: mode.replace(/^0/, ""), sha: sha ?? git.putBlob(content) };
}

function createCommit({ world, repo, by, body }: Request) {
  if (!repo.git.trees.has(body.tree)) refuse(422, "Tree SHA does not exist");
  const identity = ({ date, ...who }: Json) => ({
    ...world.identity(who),
    ...(date && { time: Math.floor(Date.parse(date) / 1000) }),
  });
  const author = identity(body.author ?? { login: by.login });
  const signed = by.app !== undefined && !body.author && !body.committer && !body.signature;
  const committer = signed
    ? identity({ name: "GitHub", email: "noreply@github.com" })
    : body.committer
      ? identity(body.committer)
      : author;
  const parents = (body.parents ?? []).map((sha: string) => existingCommit(repo, sha));
  return gitCommitJson(
    repo,
    repo.git.commit(repo.git.putCommit({ tree: body.tree, message: body.message, parents, author, committer }, signed)),
  );
}

export const gitRoutes = [
  route("GET ~/activity", "contents:read", ({ repo, query, page }) =>
    page(repo.activity.filter(({ ref }) => [ref, branchOf(ref), undefined].includes(query.ref)).toReversed()).map(
      ({ ref, before, after, at }) => ({
        ref,
        before: before ?? NO_SHA,
        after: after ?? NO_SHA,
        timestamp: at,
        activity_type: !before
          ? "branch_creation"
          : !after
            ? "branch_deletion"
            : contains(repo.git, after, before)
              ? "push"
              : "force_push",
        actor: null,
      }),
    ),
  ),
  route(
    "GET ~/git/ref/{ref}",
    "contents:read",
    ({ repo, params }) => found(repo.refs.get(`refs/${params.ref}`)) && refJson(repo, `refs/${params.ref}`),
  ),
  route("GET ~/git/matching-refs/{ref}", "contents:read", ({ repo, params }) =>
    [...repo.refs.keys()]
      .filter((ref) => ref.startsWith(`refs/${params.ref}`))
      .sort()
      .map((ref) => refJson(repo, ref)),
  ),
  route("POST ~/git/refs", "contents:write", (request) => {
    const { repo, body } = request;
    if (!/^refs\/[^/]+\/./.test(body.ref))
      refuse(422, "Reference name must start with 'refs/' and have at least two slashes");
    if (repo.refs.has(body.ref)) refuse(422, "Reference already exists");
    if ([...repo.refs.keys()].some((ref) => ref.startsWith(`${body.ref}/`) || body.ref.startsWith(`${ref}/`)))
      refuse(422, "Reference update failed");
    return writeRef(request, body.ref, existingCommit(repo, body.sha));
  }),
  route("PATCH ~/git/refs/{ref}", "contents:write", (request) => {
    const { repo, body, params } = request;
    const [before, sha] = [existingRef(repo, `refs/${params.ref}`), existingCommit(repo, body.sha)];
    if (!body.force && !contains(repo.git, sha, before)) refuse(422, "Update is not a fast forward");
    return writeRef(request, `refs/${params.ref}`, sha);
  }),
  route("DELETE ~/git/refs/{ref}", "contents:write", (request) => {
    existingRef(request.repo, `refs/${request.params.ref}`);
    return writeRef(request, `refs/${request.params.ref}`);
  }),
  route("GET ~/git/trees/{tree_sha}", "contents:read", ({ repo, params, query }) =>
    treeJson(repo, found(treeNamed(repo, params.tree_sha)), "recursive" in query),
  ),
  route("POST ~/git/trees", "contents:write", ({ repo, body }) => {
    const base =
      treeNamed(repo, body.base_tree ?? repo.git.emptyTree) ?? refuse(422, "base_tree is not a valid tree oid");
    if (body.tree.length === 0) refuse(422, "Invalid tree info");
    const changes: Changes = new Map(body.tree.map((item: Json) => [item.path, entryFrom(repo, base, item)]));
    return treeJson(repo, repo.git.apply(base, changes));
  }),
  route("GET ~/git/blobs/{file_sha}", "contents:read", ({ repo, params: { file_sha: sha }, accept }) => {
    const content = found(repo.git.blobs.get(sha));
    return accept.includes(".raw")
      ? content
      : { sha, size: content.length, encoding: "base64", content: base64(content) };
  }),
  route("POST ~/git/blobs", "contents:write", ({ repo, body }) => ({
    sha: repo.git.putBlob(Buffer.from(body.content, body.encoding)),
  })),
  route("GET ~/git/commits/{commit_sha}", "contents:read", ({ repo, params }) =>
    gitCommitJson(repo, found(repo.git.commits.get(params.commit_sha))),
  ),
  route("POST ~/git/commits", "contents:write", createCommit),
];
