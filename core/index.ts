// The package's whole API. Its types are spelt out here, so that no change inside can alter them unseen.

import { Failure } from "./base/failure.js";
import { authorNames } from "./gates/signatures/report/who-wrote.js";
import { checkBody, checkCommits } from "./gates/signatures/rules/check.js";
import { loadPolicy as load, type PolicySource } from "./policy/load-policy.js";

export interface Commit {
  hash: string;
  message: string;
  authorEmail: string;
  /** Read only under `attribution: any`. */
  committerEmail?: string;
  parentCount: number;
}

export interface Violation {
  kind: "forbidden" | "signature-missing" | "signature-misplaced" | "signature-in-prose" | "signature-unknown";
  /** Never quotes the line, so it can be published. */
  message: string;
  /** Counted from 1. */
  line?: number;
  /** The line itself, which may be forbidden text. */
  text?: string;
}

export interface CommitResult {
  hash: string;
  exempt: "merge" | "human" | null;
  /** Empty when the commit passes. */
  violations: Violation[];
  /** Only under `attribution: any`: its seats and agents, or else its author's address. Empty for a merge. */
  authors?: string[];
}

/** The signature rule under one repository's policy. Both methods throw when a pattern runs past its time limit. */
export interface SignatureRule {
  /** Checks every commit given: `since` needs history, and is the caller's to apply. */
  checkCommits(commits: readonly Commit[]): CommitResult[];
  checkBody(body: string): Violation[];
}

/**
 * Reads a repository's team file and settings. `read` gives a file's text, or null when there is
 * none; it is given a repository, as owner/name, only for a file of one that `extends` or `team` names.
 * Resolves to null when there is no policy, and rejects with every problem when it is invalid.
 */
export async function loadSignatureRule(
  read: (path: string, repository?: string) => Promise<string | null>,
): Promise<SignatureRule | null> {
  const source: PolicySource = {
    read: (path) => read(path),
    readElsewhere: (repository, path) => read(path, repository),
  };
  const loaded = await load(source);
  if (loaded.kind === "absent") return null;
  if (loaded.kind === "invalid") throw new Failure("file-invalid", loaded.problems.join("\n"));
  const { policy } = loaded;
  return {
    checkCommits: (commits) =>
      checkCommits(commits, policy).map(({ commit, exempt, violations }) => ({
        hash: commit.hash,
        exempt,
        violations,
        ...(policy.settings.attribution === "any" && { authors: authorNames(commit, policy) }),
      })),
    checkBody: (body) => checkBody(body, policy),
  };
}
