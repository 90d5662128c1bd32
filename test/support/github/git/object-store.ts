import { createHash } from "node:crypto";

export type Identity = { name: string; email: string; time: number };
export type Entry = { mode: string; sha: string };
export type Tree = Map<string, Entry>;
export type NewCommit = { tree: string; parents: string[]; author: Identity; committer: Identity; message: string };
export type Commit = NewCommit & { sha: string; generation: number; verified: boolean };
/** Paths to write, with null for one to delete. */
export type Changes = Map<string, Entry | null>;

export const FILE = "100644";
export const DIRECTORY = "40000";

const hashObject = (type: string, body: Buffer) =>
  createHash("sha1").update(`${type} ${body.length}\0`).update(body).digest("hex");

export const typeOf = ({ mode }: Entry) => (mode === DIRECTORY ? "tree" : mode === "160000" ? "commit" : "blob");

export function encodeTree(tree: Tree) {
  return Buffer.concat(
    [...tree].flatMap(([name, e]) => [Buffer.from(`${e.mode} ${name}\0`), Buffer.from(e.sha, "hex")]),
  );
}

export function encodeCommit({ tree, parents, author, committer, message }: NewCommit) {
  const who = ({ name, email, time }: Identity) => `${name} <${email}> ${time} +0000`;
  const links = parents.map((sha) => `parent ${sha}\n`).join("");
  return Buffer.from(`tree ${tree}\n${links}author ${who(author)}\ncommitter ${who(committer)}\n\n${message}`);
}

/** Blobs, trees and commits, under the names git would give them. A repository shares one with its forks. */
export class ObjectStore {
  blobs = new Map<string, Buffer>();
  trees = new Map<string, Tree>();
  commits = new Map<string, Commit>();
  emptyTree = this.putTree(new Map());

  putBlob(content: string | Buffer) {
    const body = Buffer.from(content);
    const sha = hashObject("blob", body);
    this.blobs.set(sha, body);
    return sha;
  }

  putTree(entries: Tree) {
    // Git sorts by bytes, and a directory as though its name ended in a slash.
    const keyed = [...entries].map((pair) => ({
      pair,
      key: Buffer.from(pair[0] + (pair[1].mode === DIRECTORY ? "/" : "")),
    }));
    const tree = new Map(keyed.sort((a, b) => Buffer.compare(a.key, b.key)).map(({ pair }) => pair));
    const sha = hashObject("tree", encodeTree(tree));
    this.trees.set(sha, tree);
    return sha;
  }

  putCommit(commit: NewCommit, verified = false, sha = hashObject("commit", encodeCommit(commit))) {
    const generation = 1 + Math.max(0, ...commit.parents.map((parent) => this.commit(parent).generation));
    // Named one by one, because spread copies make a long history slow to walk.
    const { tree, parents, author, committer, message } = commit;
    this.commits.set(sha, { tree, parents, author, committer, message, sha, generation, verified });
    return sha;
  }

  blob = (sha: string) => stored(this.blobs, sha);
  tree = (sha: string) => stored(this.trees, sha);
  commit = (sha: string) => stored(this.commits, sha);

  entry(tree: string, path: string) {
    let found: Entry | undefined = { mode: DIRECTORY, sha: tree };
    for (const name of path.split("/").filter(Boolean)) found = found && this.trees.get(found.sha)?.get(name);
    return found;
  }

  *walk(tree: string, prefix = ""): Generator<[string, Entry]> {
    for (const [name, entry] of this.tree(tree)) {
      yield [prefix + name, entry];
      if (entry.mode === DIRECTORY) yield* this.walk(entry.sha, `${prefix}${name}/`);
    }
  }

  apply(base: string, changes: Changes): string {
    const tree = new Map(this.trees.get(base));
    const nested = new Map<string, Changes>();
    for (const [path, entry] of changes) {
      const [name = "", ...rest] = path.split("/");
      if (rest.length > 0) nested.set(name, (nested.get(name) ?? new Map()).set(rest.join("/"), entry));
      else if (entry) tree.set(name, entry);
      else tree.delete(name);
    }
    for (const [name, inner] of nested) {
      const sha = this.apply(tree.get(name)?.sha ?? this.emptyTree, inner);
      if (sha !== this.emptyTree) tree.set(name, { mode: DIRECTORY, sha });
      else if (tree.get(name)?.mode === DIRECTORY) tree.delete(name);
    }
    return this.putTree(tree);
  }
}

function stored<T>(objects: Map<string, T>, sha: string) {
  const found = objects.get(sha);
  if (!found) throw new Error(`The fake GitHub has no such object: ${sha}`);
  return found;
}
