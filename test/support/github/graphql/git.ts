import { isBinary } from "../git/diff.js";
import { diverge } from "../git/history.js";
import { type Entry, type Identity, typeOf } from "../git/object-store.js";
import { timestamp } from "../model/clock.js";
import { type Json, type Repo, resolve } from "../model/state.js";
import { webUrl } from "../payloads/accounts.js";
import { pullsWith } from "../routes/commits.js";
import { resultFields } from "./checks.js";
import { connection, fail, type Node, needing, userNode } from "./node.js";
import { pullNode } from "./pulls.js";

/** GitHub cuts a long blob's text without saying at what size. Half a megabyte is what its users report. */
const MOST_TEXT = 512_000;

const object = (type: string, oid: string) => ({
  __typename: type,
  id: `${type}_${oid}`,
  oid,
  abbreviatedOid: oid.slice(0, 7),
});

function blobNode({ git }: Repo, oid: string): Node {
  const content = git.blob(oid);
  return {
    ...object("Blob", oid),
    ...{ byteSize: content.length, isBinary: isBinary(content), isTruncated: content.length > MOST_TEXT },
    text: () => (isBinary(content) ? null : content.subarray(0, MOST_TEXT).toString()),
  };
}

function entryNode(repo: Repo, path: string, entry: Entry): Node {
  return {
    ...{ path, name: path.split("/").at(-1), oid: entry.sha, type: typeOf(entry) },
    mode: Number.parseInt(entry.mode, 8),
    size: repo.git.blobs.get(entry.sha)?.length ?? 0,
    object: () => objectNode(repo, entry.sha, `${path}/`),
  };
}

function objectNode(repo: Repo, oid = "", folder = ""): Node | null {
  const { git } = repo;
  if (git.commits.has(oid)) return commitNode(repo, oid);
  if (git.blobs.has(oid)) return blobNode(repo, oid);
  if (!git.trees.has(oid)) return null;
  const entries = () => [...git.tree(oid)].map(([name, entry]) => entryNode(repo, folder + name, entry));
  return { ...object("Tree", oid), entries };
}

/** An oid, a revision, or "revision:path". What does not exist is null, and no error. */
export function objectNamed(repo: Repo, expression = "") {
  const [, revision = "", path] = /^([^:]*)(?::(.*))?$/s.exec(expression) ?? [];
  const sha = resolve(repo, revision);
  if (path === undefined) return objectNode(repo, sha ?? revision);
  return sha ? objectNode(repo, repo.git.entry(repo.git.commit(sha).tree, path)?.sha, path && `${path}/`) : null;
}

export function commitNode(repo: Repo, oid: string): Node {
  const { world, git } = repo;
  const { tree, parents, author, committer, message, verified } = git.commit(oid);
  const person = ({ name, email, time }: Identity) => ({
    ...{ name, email, date: timestamp(time) },
    user: () => userNode(world, world.emails.get(email.toLowerCase())),
  });
  return {
    ...object("Commit", oid),
    ...resultFields(repo, oid),
    ...{ message: message.replace(/\n+$/, ""), messageHeadline: message.split("\n")[0] },
    ...{ authoredDate: () => timestamp(author.time), committedDate: () => timestamp(committer.time) },
    ...{ author: () => person(author), committer: () => person(committer), url: webUrl(repo, `/commit/${oid}`) },
    signature: verified ? { __typename: "GpgSignature", isValid: true, state: "VALID" } : null,
    tree: () => objectNode(repo, tree),
    parents: (page: Json) => connection(parents, page, (parent) => commitNode(repo, parent)),
    history: (args: Json) => {
      if (args.since || args.until || args.author) throw new Error("the fake can filter history only by path");
      const fileAt = (sha?: string) => JSON.stringify((sha && git.entry(git.commit(sha).tree, args.path)) ?? null);
      const commits = diverge(git, undefined, oid).ahead.filter(
        ({ sha }) => !args.path || fileAt(sha) !== fileAt(git.commit(sha).parents[0]),
      );
      return connection(commits.toReversed(), args, ({ sha }) => commitNode(repo, sha));
    },
    file: ({ path }: Json) =>
      entryNode(repo, path, git.entry(tree, path) ?? fail("NOT_FOUND", `Could not resolve file for path '${path}'.`)),
    associatedPullRequests: needing("pull_requests:read", repo, (page) =>
      connection(pullsWith(repo, oid), page, (pull) => pullNode(repo, pull)),
    ),
  };
}

function comparisonNode(repo: Repo, base: string, headRef: string): Node {
  const head = resolve(repo, headRef) ?? fail("NOT_FOUND", `Could not resolve head ref '${headRef}'.`);
  const { ahead, behind } = diverge(repo.git, base, head);
  return {
    ...{ aheadBy: ahead.length, behindBy: behind },
    status: ahead.length > 0 ? (behind > 0 ? "DIVERGED" : "AHEAD") : behind > 0 ? "BEHIND" : "IDENTICAL",
    commits: (page: Json) => connection(ahead, page, ({ sha }) => commitNode(repo, sha)),
  };
}

export function refNode(repo: Repo, name: string): Node | null {
  const ref = [name, `refs/heads/${name}`, `refs/tags/${name}`].find((each) => repo.refs.has(each));
  const sha = ref && repo.refs.get(ref);
  if (!ref || !sha) return null;
  const prefix = /^refs\/[^/]+\//.exec(ref)?.[0] ?? "";
  return {
    ...{ __typename: "Ref", id: `Ref_${repo.id}_${ref}`, prefix, name: ref.slice(prefix.length) },
    target: () => commitNode(repo, sha),
    compare: ({ headRef }: Json) => comparisonNode(repo, sha, headRef),
  };
}
