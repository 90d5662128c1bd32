import type { PendingCommit } from "../../commits/check-draft.js";
import { git, tryGit } from "./git.js";

/** Git does not tell a hook about --amend. An author date older than this must come from an earlier commit. */
const FRESH_SECONDS = 5;

/** Works out, from inside a commit-msg hook, what git is about to commit. */
export async function pendingCommit(cwd: string, draft: string): Promise<PendingCommit> {
  const ask = async (...args: string[]): Promise<string> => (await tryGit(cwd, args)).stdout.trimEnd();
  const [author, merging, comments, mode, ...candidates] = await Promise.all([
    git(cwd, ["var", "GIT_AUTHOR_IDENT"]),
    ask("rev-parse", "--verify", "--quiet", "MERGE_HEAD"),
    ask("config", "--get-regexp", "^core\\.comment(char|string)$"),
    ask("config", "--get", "commit.cleanup"),
    ask("cat-file", "commit", "HEAD"),
    ask("cat-file", "commit", "CHERRY_PICK_HEAD"),
    ask("cat-file", "commit", "REBASE_HEAD"),
  ]);
  const [, authorEmail = "", seconds] = /<([^<>]*)> (\d+) \S+$/.exec(author) ?? [];
  const earlier = candidates.map(partsOf).find(({ header }) => header.includes(`author ${author}`));
  // A new commit made in the same second as a merge has the same author line, so check its age or subject too.
  const isOld = Date.now() / 1000 - Number(seconds) > FRESH_SECONDS;
  const amendsMerge =
    earlier !== undefined &&
    earlier.header.filter((line) => line.startsWith("parent ")).length > 1 &&
    (isOld || earlier.message.split("\n", 1)[0] === draft.split("\n", 1)[0]);
  // Git sets this for its hooks when it opens no editor, and then keeps lines that look like comments.
  const isEdited = process.env.GIT_EDITOR !== ":";
  return {
    cleanup: {
      comment: /^\S+ (.+)$/.exec(comments.split("\n").at(-1) ?? "")?.[1] ?? "#",
      stripsComments: mode === "strip" || (isEdited && (mode === "" || mode === "default")),
    },
    authorEmail,
    isMerge: merging !== "" || amendsMerge,
    earlierMessage: earlier?.message ?? "",
  };
}

export async function commitsInUtf8(cwd: string): Promise<boolean> {
  return /^(utf-?8)?$/i.test((await tryGit(cwd, ["config", "--get", "i18n.commitEncoding"])).stdout.trim());
}

function partsOf(object: string): { header: string[]; message: string } {
  const [header = ""] = object.split("\n\n", 1);
  return { header: header.split("\n"), message: object.slice(header.length + 2) };
}
