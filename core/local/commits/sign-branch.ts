import { nearest } from "../../base/documents/explain.js";
import { Failure } from "../../base/failure.js";
import { shellWord, shortSha } from "../../base/strings.js";
import { botOf } from "../../gates/signatures/report/not-by-agents.js";
import { type CheckedCommit, checkCommits } from "../../gates/signatures/rules/check.js";
import { afterSigning } from "../../gates/signatures/rules/signature-violations.js";
import { subjectOf } from "../../policy/lines.js";
import { namesModel } from "../../policy/model-names.js";
import type { Policy } from "../../policy/policy.js";
import { seatNamed } from "../../policy/team.js";
import { renderSignature } from "../../policy/template.js";
import type { Commit } from "../../ports/commit.js";
import { LocalHistory } from "../system/git/local-history.js";
import type { OwnCommits } from "../system/git/own-commits.js";
import { commitDifferences, type Difference } from "./report.js";

/** Fails if a commit is also on another branch, which may be the base of a stacked pull request. */
export async function requireKnownBase(own: OwnCommits, refused: readonly CheckedCommit[]): Promise<void> {
  for (const { commit } of refused) {
    const other = await own.otherBranchWith(commit.hash);
    if (!other) continue;
    const message = `${shortSha(commit.hash)} is also on ${other}, so it may not be this branch's to sign`;
    throw new Failure("base", message, "name the branch that this one will be merged into with --base");
  }
}

export function ownSignature(name: string | undefined, { team, commits }: Policy): string {
  const names = team.seats.map((known) => known.name);
  const seat = name && seatNamed(team, name);
  if (!seat) {
    const message = name ? `"${name}" is not a seat of the team${nearest(name, names)}` : "no seat was named";
    throw new Failure("seat", message, `name the seat that wrote the commits with --as: ${names.join(", ")}`);
  }
  const model = process.env.TEAMGATE_MODEL?.trim();
  if (model && !namesModel(seat, model)) {
    const repair = "sign as a seat of the model that is running, adding one to the team file if it has none";
    throw new Failure("seat", `${seat.name} is ${seat.display}, but TEAMGATE_MODEL is "${model}"`, repair);
  }
  return renderSignature(commits.template, seat);
}

/** Why a commit could not be signed. */
export function obstaclesIn({ commit, violations }: CheckedCommit, policy: Policy): Difference[] {
  const named = { hash: commit.hash, subject: subjectOf(commit.message) };
  const remaining = afterSigning(violations);
  if (remaining.length > 0) return commitDifferences([{ ...named, violations: remaining }], policy);
  const what = `commit ${shortSha(named.hash)} "${named.subject}": it is empty, has git's scissors line, or has a line that looks like an unknown signature`;
  return [{ what, repair: "reword it with git rebase -i" }];
}

export async function pushCommand(root: string, { branch, pushed }: OwnCommits, head: string): Promise<string> {
  const rewritesPushed = pushed && !(await new LocalHistory(root).isAncestor(pushed.commit, head));
  // The second flag keeps commits that were fetched from the remote branch, but never merged, from being lost.
  const force = rewritesPushed ? " --force-with-lease --force-if-includes" : "";
  return `git push${force} ${shellWord(pushed?.remote ?? "origin")} ${shellWord(branch)}`;
}

/** The branch's own commits that do not pass, newest first. */
export async function refusedCommits(root: string, own: OwnCommits, policy: Policy): Promise<CheckedCommit[]> {
  // Skip commits by the bots listed in `unsigned`: the gate does not require them to sign.
  const isListedBots = ({ authorEmail }: Commit): boolean =>
    policy.settings.unsigned.includes(botOf(authorEmail, policy) ?? "");
  const refused: CheckedCommit[] = [];
  for await (const batch of new LocalHistory(root).commits(own.revisions))
    refused.push(...checkCommits(batch, policy, isListedBots).filter(({ violations }) => violations.length > 0));
  return refused;
}
