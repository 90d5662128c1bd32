import { type Changes, FILE } from "../git/object-store.js";
import { type Author, type Repo, user } from "../model/state.js";

/** Text, bytes, a symbolic link, an executable file, or null to delete the path. */
export type Files = Record<string, string | Buffer | { symlink: string } | { executable: string } | null>;

export type CommitSpec = {
  message?: string;
  /** When left out, the commit changes a file that is its branch's own. `{}` makes an empty commit. */
  files?: Files;
  /** A login, or an identity. One without a login belongs to no account. */
  author?: string | Author;
  committer?: string | Author;
  verified?: boolean;
  /** Who pushes it. By default its author. */
  by?: string;
};

const asAuthor = (who: string | Author) => (typeof who === "string" ? { login: who } : who);

export const pusherOf = ({ by, author = {} }: CommitSpec, usual: string) => by ?? asAuthor(author).login ?? usual;

/** The person behind a test's action, which takes a second so that timestamps show the order of events. */
export function acting(repo: Repo, login: string) {
  repo.mirror?.pull();
  repo.world.clock.advance(1000);
  return user(repo.world.account(login).login);
}

export function applyFiles({ git }: Repo, tree: string, files: Files) {
  const changes: Changes = new Map();
  for (const [path, content] of Object.entries(files)) {
    if (content === null) changes.set(path, null);
    else if (typeof content === "string" || Buffer.isBuffer(content))
      changes.set(path, { mode: FILE, sha: git.putBlob(content) });
    else if ("executable" in content) changes.set(path, { mode: "100755", sha: git.putBlob(content.executable) });
    else changes.set(path, { mode: "120000", sha: git.putBlob(content.symlink) });
  }
  return git.apply(tree, changes);
}

export function writeCommit(
  repo: Repo,
  branch: string,
  parent: string | undefined,
  spec: CommitSpec,
  usualAuthor: string,
) {
  const { world, git } = repo;
  const { message = `Change ${branch}`, author = spec.by ?? usualAuthor, committer = author, verified } = spec;
  const files = spec.files ?? { [`changes/${branch.replaceAll("/", "-")}.txt`]: `${world.nextId()}\n` };
  const tree = applyFiles(repo, parent ? git.commit(parent).tree : git.emptyTree, files);
  const people = { author: world.identity(asAuthor(author)), committer: world.identity(asAuthor(committer)) };
  return git.putCommit({ tree, parents: parent ? [parent] : [], message, ...people }, verified);
}
