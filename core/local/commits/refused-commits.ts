import { botOf } from "../../gates/signatures/report/not-by-agents.js";
import { type CheckedCommit, checkCommits } from "../../gates/signatures/rules/check.js";
import type { Policy } from "../../policy/policy.js";
import type { Commit } from "../../ports/commit.js";
import { LocalHistory } from "../system/git/local-history.js";
import type { OwnCommits } from "../system/git/own-commits.js";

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
