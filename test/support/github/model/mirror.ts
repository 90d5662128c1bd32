import { BareRepository } from "../git/bare-repository.js";
import { setRef } from "./refs.js";
import { type Repo, user } from "./state.js";

/** Keeps a repository and a real bare one in step. Where both already have a ref, the real one's stands. */
export function mirror(repo: Repo, path: string, pusher: string) {
  const bare = new BareRepository(path, repo.git, repo.defaultBranch);
  const seen = new Map<string, string>();
  const note = (ref: string, sha?: string) => (sha ? seen.set(ref, sha) : seen.delete(ref));

  function pull() {
    const real = bare.refs();
    for (const ref of new Set([...real.keys(), ...seen.keys()])) {
      const sha = real.get(ref);
      if (sha === seen.get(ref)) continue;
      if (sha) bare.read(sha, [...seen.values()]);
      note(ref, sha);
      setRef(repo, user(pusher), ref, sha);
    }
  }

  function push(ref: string, sha?: string) {
    if (sha !== seen.get(ref)) bare.write(ref, sha, seen.get(ref));
    note(ref, sha);
  }

  pull();
  for (const [ref, sha] of repo.refs) push(ref, sha);
  repo.mirror = { pull, push };
}
