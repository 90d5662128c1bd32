import { counted, shortSha } from "../../core/base/strings.js";
import { describeDifferences } from "../../core/local/commits/report.js";
import { signBranch } from "../../core/local/commits/sign-branch.js";
import { ownCommits } from "../../core/local/system/git/own-commits.js";
import type { SignReport } from "../../schema/generated/reports/sign.js";
import type { Outcome } from "../cli/command.js";
import { requireCheckout } from "../project.js";
import { committerOf, openSignatureRules } from "../signature-policy.js";

export async function sign(flags: { as?: string; base?: string }): Promise<Outcome> {
  const { root } = await requireCheckout();
  const { policy } = await openSignatureRules(undefined, "file-invalid");
  const own = await ownCommits(root, policy, flags.base);
  const result = await signBranch(root, own, flags.base !== undefined, committerOf(flags.as), policy);
  const schema = { name: "teamgate.sign", version: 1 } as const;
  if ("obstacles" in result) {
    const differences = result.obstacles.map(({ what, repair }) => ({ what, repair }));
    const json: SignReport = { schema, ok: false, signed: [], differences, push: null };
    const lines = describeDifferences(result.obstacles, policy.commits);
    lines.push("Nothing was signed. Repair these, then run teamgate sign again.");
    return { exit: "refused", text: lines.join("\n"), json };
  }

  const { signed, push, unverified } = result;
  const json: SignReport = { schema, ok: true, signed, differences: [], push };
  if (signed.length === 0)
    return { exit: "signed", text: `No commit that ${own.branch} adds needs a signature.`, json };
  const lines = signed.map(({ hash, subject, signature }) => `${shortSha(hash)} ${subject} (${signature})`);
  lines.push(`Signed ${counted(signed.length, "commit")}. To undo it: git reset --soft ${shortSha(own.head)}`);
  if (unverified > 0) lines.push(`${counted(unverified, "rewritten commit")} lost a GPG or SSH signature.`);
  return { exit: "signed", text: [...lines, `Now push: ${push}`].join("\n"), json };
}
