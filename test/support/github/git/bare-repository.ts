import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { encodeCommit, encodeTree, type Identity, type ObjectStore, type Tree, typeOf } from "./object-store.js";

/** A real bare repository, and the copying of objects between it and a store. */
export class BareRepository {
  #path: string;
  #store: ObjectStore;
  /** Objects that both sides are known to hold, with everything they refer to. */
  #shared = new Set<string>();
  #listed?: { files: string | undefined; refs: ReadonlyMap<string, string> };

  constructor(path: string, store: ObjectStore, defaultBranch: string) {
    this.#path = path;
    this.#store = store;
    if (!existsSync(join(path, "HEAD")))
      execFileSync("git", ["init", "--quiet", "--bare", `--initial-branch=${defaultBranch}`, path]);
  }

  #git(args: string[], lines: string[] = []) {
    const input = lines.map((line) => `${line}\n`).join("");
    return execFileSync("git", ["--git-dir", this.#path, ...args], { input, maxBuffer: 2 ** 30 });
  }

  #lines = (args: string[], input?: string[]) => `${this.#git(args, input)}`.split("\n").filter(Boolean);

  /** Refs that name commits; annotated tags are left out. Every call to the fake asks, so git runs only on a change. */
  refs() {
    const files = refFiles(this.#path);
    if (!files || files !== this.#listed?.files) this.#listed = { files, refs: this.#listRefs() };
    return this.#listed.refs;
  }

  #listRefs() {
    const rows = this.#lines(["for-each-ref", "--format=%(objecttype) %(refname) %(objectname)"]).map((line) =>
      line.split(" "),
    );
    return new Map(rows.filter(([type]) => type === "commit").map(([, ref = "", sha = ""]) => [ref, sha]));
  }

  /** Copies into the store what `tip` reaches and the `known` tips do not. */
  read(tip: string, known: string[]) {
    const listing = ["rev-list", "--objects", "--no-object-names", "--topo-order", "--reverse", "--stdin"];
    const names = this.#lines(listing, [tip, ...known.map((sha) => `^${sha}`)]);
    const batch = this.#git(["cat-file", "--batch"], names);
    for (let at = 0; at < batch.length; ) {
      const start = batch.indexOf("\n", at) + 1;
      const [sha = "", type, size] = batch.toString("utf8", at, start - 1).split(" ");
      const body = batch.subarray(start, start + Number(size));
      if (type === "blob") this.#store.putBlob(body);
      if (type === "tree") this.#store.putTree(parseTree(body));
      if (type === "commit" && !this.#store.commits.has(sha)) this.#store.putCommit(parseCommit(`${body}`), false, sha);
      this.#shared.add(sha);
      at = start + body.length + 1;
    }
  }

  /** Moves or deletes a ref, and fails if a real push has moved it from `before` in the meantime. */
  write(ref: string, sha: string | undefined, before = "") {
    for (const wanted = sha ? [sha] : []; wanted.length > 0; ) {
      const next = wanted.pop();
      if (next && !this.#shared.has(next)) wanted.push(...this.#writeObject(next));
    }
    this.#git(sha ? ["update-ref", ref, sha, before] : ["update-ref", "-d", ref]);
  }

  /** Gives the objects that this one refers to. */
  #writeObject(sha: string) {
    const [commit, tree] = [this.#store.commits.get(sha), this.#store.trees.get(sha)];
    const body = commit ? encodeCommit(commit) : tree ? encodeTree(tree) : this.#store.blob(sha);
    const header = Buffer.from(`${commit ? "commit" : tree ? "tree" : "blob"} ${body.length}\0`);
    const folder = join(this.#path, "objects", sha.slice(0, 2));
    mkdirSync(folder, { recursive: true });
    if (!existsSync(join(folder, sha.slice(2))))
      writeFileSync(join(folder, sha.slice(2)), deflateSync(Buffer.concat([header, body])));
    this.#shared.add(sha);
    if (commit) return [commit.tree, ...commit.parents];
    return [...(tree?.values() ?? [])].filter((entry) => typeOf(entry) !== "commit").map((entry) => entry.sha);
  }
}

/** The names and contents of the files that hold refs, or undefined if git removed one while they were read. */
function refFiles(repository: string) {
  const read = (path: string): unknown =>
    readdirSync(path, { withFileTypes: true }).map((entry) => {
      const inner = join(path, entry.name);
      return [entry.name, entry.isDirectory() ? read(inner) : readFileSync(inner, "utf8")];
    });
  const lists = ["packed-refs", "reftable/tables.list"].map((name) => join(repository, name));
  try {
    return JSON.stringify([
      read(join(repository, "refs")),
      lists.filter(existsSync).map((list) => readFileSync(list, "utf8")),
    ]);
  } catch {
    return undefined;
  }
}

function parseTree(body: Buffer) {
  const tree: Tree = new Map();
  for (let at = 0; at < body.length; ) {
    const [space, end] = [body.indexOf(" ", at), body.indexOf(0, at)];
    tree.set(body.toString("utf8", space + 1, end), {
      mode: body.toString("utf8", at, space),
      sha: body.toString("hex", end + 1, end + 21),
    });
    at = end + 21;
  }
  return tree;
}

function parseCommit(text: string) {
  const split = text.indexOf("\n\n");
  const headers = text.slice(0, split).split("\n");
  const values = (key: string) =>
    headers.filter((line) => line.startsWith(`${key} `)).map((line) => line.slice(key.length + 1));
  const identity = (key: string): Identity => {
    const [, name = "", email = "", time] = /^(.*?) ?<(.*)> (\d+)/.exec(values(key).join()) ?? [];
    return { name, email, time: Number(time) };
  };
  const people = { author: identity("author"), committer: identity("committer") };
  return { tree: values("tree").join(), parents: values("parent"), ...people, message: text.slice(split + 2) };
}
