import { nearest } from "../../core/base/documents/explain.js";
import { Failure } from "../../core/base/failure.js";
import { counted, shellWord, shortSha } from "../../core/base/strings.js";
import { botOf } from "../../core/gates/signatures/report/not-by-agents.js";
import { type CheckedCommit, checkCommits } from "../../core/gates/signatures/rules/check.js";
import { afterSigning } from "../../core/gates/signatures/rules/unsigned.js";
import { commitDifferences, type Difference, describeDifferences } from "../../core/local/commits/report.js";
import { signedMessage } from "../../core/local/commits/rules/sign-commit.js";
import { git } from "../../core/local/system/git/git.js";
import { localHistory } from "../../core/local/system/git/local-history.js";
import { type OwnCommits, ownCommits } from "../../core/local/system/git/own-commits.js";
import { reword } from "../../core/local/system/git/reword.js";
import { subjectOf } from "../../core/policy/lines.js";
import { namesModel } from "../../core/policy/names-model.js";
import type { Policy } from "../../core/policy/policy.js";
import { seatNamed } from "../../core/policy/team.js";
import { renderSignature } from "../../core/policy/template.js";
import type { Commit } from "../../core/ports/commit.js";
import type { SignReport } from "../../schema/generated/reports/sign.js";
import type { Outcome } from "../cli/command.js";
import { requireCheckout } from "../project.js";
import { openSignatureRules } from "../signature-policy.js";

interface Flags {
  as?: string;
  base?: string;
}

const UNCHANGED: SignReport = {
  schema: { name: "teamgate.sign", version: 1 },
  ok: true,
  signed: [],
  differences: [],
  push: null,
};

export async function sign(flags: Flags): Promise<Outcome> {
  const { root } = await requireCheckout();
  const { policy } = await openSignatureRules(undefined, "file-invalid");
  const own = await ownCommits(root, policy, flags.base);
  // GitHub excuses these commits, and an agent did not write them.
  const isListedBots = ({ authorEmail }: Commit): boolean =>
    policy.settings.unsigned.includes(botOf(authorEmail, policy) ?? "");
  const refused: CheckedCommit[] = [];
  for await (const batch of localHistory(root).commits(own.revisions))
    refused.push(...checkCommits(batch, policy, isListedBots).filter(({ violations }) => violations.length > 0));
  if (refused.length === 0)
    return { exit: "signed", text: `No commit of ${own.branch}'s own needs a signature.`, json: UNCHANGED };
  if (flags.base === undefined) await requireKnownBase(own, refused);

  const signature = (): string => ownSignature(flags.as ?? process.env.TEAMGATE_SEAT?.trim(), policy);
  const plans = refused.map((checked) => ({ checked, signed: signedMessage(checked, signature, policy) }));
  const differences = plans.flatMap(({ checked, signed }) => (signed ? [] : obstaclesIn(checked, policy)));
  if (differences.length > 0) {
    const text = [...describeDifferences(differences, policy.commits), "Nothing was signed. Repair these first."];
    const json = { ...UNCHANGED, ok: false, differences: differences.map(({ what, repair }) => ({ what, repair })) };
    return { exit: "refused", text: text.join("\n"), json };
  }

  const changes = plans.flatMap(({ checked, signed }) => (signed ? [{ was: checked.commit.hash, ...signed }] : []));
  const { hashes, unverified } = reword(
    root,
    own.revisions,
    new Map(changes.map(({ was, message }) => [was, message])),
  );
  const head = hashes.get(own.head) ?? own.head;
  // The old value makes git refuse if someone has committed meanwhile.
  await git(root, ["update-ref", "-m", "teamgate sign", `refs/heads/${own.branch}`, head, own.head]);

  const signed = changes.map(({ was, message, signature }) => ({
    was,
    hash: hashes.get(was) ?? was,
    subject: subjectOf(message),
    signature,
  }));
  const push = await pushCommand(root, own, head);
  const text = [
    ...signed.map(({ hash, subject, signature }) => `${shortSha(hash)} ${subject} (${signature})`),
    `Signed ${counted(signed.length, "commit")}. To undo it: git reset --soft ${shortSha(own.head)}`,
    ...(unverified > 0 ? [`${counted(unverified, "rewritten commit")} lost a GPG or SSH signature.`] : []),
    `Now push: ${push}`,
  ];
  return { exit: "signed", text: text.join("\n"), json: { ...UNCHANGED, signed, push } };
}

/** A commit that another branch holds may be the base's, as when one pull request is stacked on another. */
async function requireKnownBase(own: OwnCommits, refused: readonly CheckedCommit[]): Promise<void> {
  for (const { commit } of refused) {
    const other = await own.otherBranchWith(commit.hash);
    if (!other) continue;
    const message = `${shortSha(commit.hash)} is also on ${other}, so it may belong to the base`;
    throw new Failure("base", message, "name the branch that this one will be merged into with --base");
  }
}

function ownSignature(name: string | undefined, { team, commits }: Policy): string {
  const names = team.seats.map((known) => known.name);
  const seat = name && seatNamed(team, name);
  if (!seat) {
    const message = name ? `"${name}" is no seat of the team${nearest(name, names)}` : "no seat was named";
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
function obstaclesIn({ commit, violations }: CheckedCommit, policy: Policy): Difference[] {
  const named = { hash: commit.hash, subject: subjectOf(commit.message) };
  const remaining = afterSigning(violations);
  if (remaining.length > 0) return commitDifferences([{ ...named, violations: remaining }], policy);
  const what = `commit ${shortSha(named.hash)} "${named.subject}": it is empty, has git's scissors line, or has a line that looks like an unknown signature`;
  return [{ what, repair: "reword it with git rebase -i" }];
}

async function pushCommand(root: string, { branch, pushed }: OwnCommits, head: string): Promise<string> {
  const rewritesPushed = pushed && !(await localHistory(root).isAncestor(pushed.commit, head));
  // The second flag keeps commits that were fetched from the remote branch, but never merged, from being lost.
  const force = rewritesPushed ? " --force-with-lease --force-if-includes" : "";
  return `git push${force} ${shellWord(pushed?.remote ?? "origin")} ${shellWord(branch)}`;
}
