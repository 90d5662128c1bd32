import type { SignReport } from "../../../schema/generated/reports/sign.js";
import { Failure } from "../../base/failure.js";
import { shellWord, shortSha } from "../../base/strings.js";
import type { CheckedCommit } from "../../gates/signatures/rules/check.js";
import { afterSigning } from "../../gates/signatures/rules/signature-violations.js";
import { subjectOf } from "../../policy/lines.js";
import { namesModel } from "../../policy/model-names.js";
import type { Policy } from "../../policy/policy.js";
import { requireSeat } from "../../policy/team.js";
import { renderSignature } from "../../policy/template.js";
import { git } from "../system/git/git.js";
import { LocalHistory } from "../system/git/local-history.js";
import type { OwnCommits } from "../system/git/own-commits.js";
import { reword } from "../system/git/reword.js";
import type { Committer } from "./check-draft.js";
import { refusedCommits } from "./refused-commits.js";
import { commitDifferences, type Difference, SIGN_AS_RUNNING } from "./report.js";
import { signedMessage } from "./rules/sign-commit.js";

/** What stopped the signing, or else what was signed and how many rewritten commits lost a GPG or SSH signature. */
type Signing = { obstacles: Difference[] } | (Pick<SignReport, "signed" | "push"> & { unverified: number });

/** Signs all of the branch's own commits that need it, or none. `isBaseGiven` means that the user named the base. */
export async function signBranch(
  root: string,
  own: OwnCommits,
  isBaseGiven: boolean,
  signer: Committer,
  policy: Policy,
): Promise<Signing> {
  const refused = await refusedCommits(root, own, policy);
  if (refused.length === 0) return { signed: [], push: null, unverified: 0 };
  if (!isBaseGiven) await requireKnownBase(own, refused);

  const obstacles: Difference[] = [];
  const changes: { was: string; message: string; signature: string }[] = [];
  for (const checked of refused) {
    const signed = signedMessage(checked, () => signatureOf(signer, policy), policy);
    if (signed) changes.push({ was: checked.commit.hash, ...signed });
    else obstacles.push(...obstaclesIn(checked, policy));
  }
  if (obstacles.length > 0) return { obstacles };

  const messages = new Map(changes.map(({ was, message }) => [was, message]));
  const { hashes, unverified } = reword(root, own.revisions, messages);
  const head = hashes.get(own.head) ?? own.head;
  // The old value makes git refuse if someone has committed meanwhile.
  await git(root, ["update-ref", "-m", "teamgate sign", `refs/heads/${own.branch}`, head, own.head]);
  const signed = changes.map(({ was, message, signature }) => {
    return { was, hash: hashes.get(was) ?? was, subject: subjectOf(message), signature };
  });
  return { signed, push: await pushCommand(root, own, head), unverified };
}

/** Fails if a commit is also on another branch, which may be the base of a stacked pull request. */
async function requireKnownBase(own: OwnCommits, refused: readonly CheckedCommit[]): Promise<void> {
  for (const { commit } of refused) {
    const other = await own.otherBranchWith(commit.hash);
    if (!other) continue;
    const message = `${shortSha(commit.hash)} is also on ${other}, so it may not be this branch's to sign`;
    throw new Failure("base", message, "name the branch that this one will be merged into with --base");
  }
}

function signatureOf({ seat: name, model }: Committer, { team, commits }: Policy): string {
  if (!name) {
    const names = team.seats.map((known) => known.name).join(", ");
    throw new Failure("seat", "no seat was named", `name the seat that wrote the commits with --as: ${names}`);
  }
  const seat = requireSeat(team, name, "pass --as with");
  if (model && !namesModel(seat, model))
    throw new Failure("seat", `${seat.name} is ${seat.display}, but TEAMGATE_MODEL is "${model}"`, SIGN_AS_RUNNING);
  return renderSignature(commits.template, seat);
}

/** Why a commit could not be signed. */
function obstaclesIn({ commit, violations }: CheckedCommit, policy: Policy): Difference[] {
  const named = { hash: commit.hash, subject: subjectOf(commit.message) };
  const remaining = afterSigning(violations);
  if (remaining.length > 0) return commitDifferences([{ ...named, violations: remaining }], policy);
  const what = `commit ${shortSha(named.hash)} "${named.subject}": it is empty, has git's scissors line, or has a line that looks like an unknown signature`;
  return [{ what, repair: "reword it with git rebase -i" }];
}

async function pushCommand(root: string, { branch, pushed }: OwnCommits, head: string): Promise<string> {
  const history = new LocalHistory(root);
  const target = `${shellWord(pushed?.remote ?? "origin")} ${shellWord(branch)}`;
  if (!pushed || (await history.isAncestor(pushed.commit, head))) return `git push ${target}`;

  // Commits that were fetched from the remote branch, but never merged, must not be lost. `--force-if-includes` checks
  // that, but can wrongly refuse in a fresh clone, whose remote branches have no reflog. So it is only the fallback.
  const reflog = await git(root, ["rev-list", "--walk-reflogs", "--max-count=100", `refs/heads/${branch}`, "--"]);
  const earlierHeads = reflog.split("\n").filter(Boolean);
  const neverHeld = await history.count([pushed.commit, ...earlierHeads.map((commit) => `^${commit}`)]);
  if (neverHeld > 0) return `git push --force-with-lease --force-if-includes ${target}`;
  return `git push ${shellWord(`--force-with-lease=${branch}:${pushed.commit}`)} ${target}`;
}
