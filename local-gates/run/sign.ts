import { counted, shortSha } from "../../core/base/strings.js";
import { describeDifferences } from "../../core/local/commits/report.js";
import { signedMessage } from "../../core/local/commits/rules/sign-commit.js";
import {
  obstaclesIn,
  ownSignature,
  pushCommand,
  refusedCommits,
  requireKnownBase,
} from "../../core/local/commits/sign-branch.js";
import { git } from "../../core/local/system/git/git.js";
import { ownCommits } from "../../core/local/system/git/own-commits.js";
import { reword } from "../../core/local/system/git/reword.js";
import { subjectOf } from "../../core/policy/lines.js";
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
  const refused = await refusedCommits(root, own, policy);
  if (refused.length === 0)
    return { exit: "signed", text: `No commit that ${own.branch} adds needs a signature.`, json: UNCHANGED };
  if (flags.base === undefined) await requireKnownBase(own, refused);

  const signature = (): string => ownSignature(flags.as ?? process.env.TEAMGATE_SEAT?.trim(), policy);
  const plans = refused.map((checked) => ({ checked, signed: signedMessage(checked, signature, policy) }));
  const differences = plans.flatMap(({ checked, signed }) => (signed ? [] : obstaclesIn(checked, policy)));
  if (differences.length > 0) {
    const text = [
      ...describeDifferences(differences, policy.commits),
      "Nothing was signed. Repair these, then run teamgate sign again.",
    ];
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
