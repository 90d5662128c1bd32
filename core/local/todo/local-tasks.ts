import { counted, shellWord, shortSha } from "../../base/strings.js";
import { isFixedBySigning } from "../../gates/signatures/rules/signature-violations.js";
import { subjectOf } from "../../policy/lines.js";
import type { Policy } from "../../policy/policy.js";
import { redactor } from "../../policy/redact.js";
import type { Seat } from "../../policy/team.js";
import { lastFailures } from "../checks/last-failure.js";
import { readMarkers } from "../checks/read-markers.js";
import { blocks, describeMarker } from "../checks/rules/marker.js";
import { refusedCommits } from "../commits/refused-commits.js";
import { commitDifferences } from "../commits/report.js";
import { git } from "../system/git/git.js";
import { ownCommits } from "../system/git/own-commits.js";
import type { Notes } from "../system/notes.js";
import type { CheckoutState } from "./checkout-state.js";
import { seatWord } from "./rules/finding-tasks.js";
import type { Task } from "./rules/task.js";

/** The branch's own commits that the signature gate would refuse. */
export async function commitTasks(
  root: string,
  { branch, branches }: CheckoutState,
  policy: Policy,
  seat: Seat | null,
  base?: string,
): Promise<Task[]> {
  if (!branch) return [];
  const refused = await refusedCommits(root, await ownCommits(root, policy, base, branches), policy);
  if (refused.length === 0) return [];
  const named = refused.map(({ commit, violations }) => ({
    ...commit,
    subject: subjectOf(commit.message),
    violations,
  }));
  const redact = redactor(policy.patterns);
  const onlyUnsigned = refused.every(({ violations }) => violations.every(isFixedBySigning));
  const details = onlyUnsigned
    ? named.map(({ hash, subject }) => `${shortSha(hash)} ${subject}`)
    : commitDifferences(named, policy).map(({ what, repair }) => `${what}; ${repair}`);
  const title = `${onlyUnsigned ? "Sign" : "Correct the message of"} ${counted(refused.length, "commit")}`;
  const command = onlyUnsigned
    ? `teamgate sign --as ${seatWord(seat)}${base ? ` --base ${shellWord(base)}` : ""}`
    : `git rebase -i ${shortSha(named.at(-1)?.hash ?? "")}^`;
  return [{ kind: "commits", isYours: true, title, details: details.map(redact), commands: [command] }];
}

export async function failedGateTasks(root: string, notes: Notes, { branch, head }: CheckoutState): Promise<Task[]> {
  const failures = branch ? await lastFailures(notes, branch) : [];
  // A failure is out of date once a later commit has been pushed some other way.
  const hasOlder = failures.some(({ commit }) => commit !== head);
  const isPushed = hasOlder && (await git(root, ["rev-list", "-1", "HEAD", "--not", "--remotes"])) === "";
  return failures
    .filter(({ commit }) => commit === head || !isPushed)
    .map(({ gate, commit, step, lines }) => ({
      kind: "failed-gate",
      isYours: true,
      title: `Make ${gate} pass: it failed at the step "${step}" on ${shortSha(commit)}`,
      details: lines,
      commands: [`teamgate ${gate}`],
    }));
}

/** A branch's own marker is for whoever works on the branch. The shared one is the lead's. */
export async function localMarkerTasks(notes: Notes, branch: string | null, seat: Seat | null): Promise<Task[]> {
  const markers = (await readMarkers({ notes })).filter((marker) => blocks(marker, branch ?? ""));
  return markers.map((marker) => {
    const isYours = marker.branch !== null || seat?.leads === true;
    const title = `The red marker ${describeMarker({ ...marker, details: [] })}`;
    const clear = `teamgate red clear ${shellWord(marker.name)} --reason <the cause, once it is fixed>`;
    return {
      kind: "marker",
      isYours,
      title,
      details: marker.details,
      commands: [isYours ? clear : "teamgate red list"],
    };
  });
}
