import { isUtf8 } from "node:buffer";
import { readFile, writeFile } from "node:fs/promises";
import { setTimeout as delay } from "node:timers/promises";
import { Failure, messageOf } from "../../core/base/failure.js";
import { type CheckedDraft, checkDraft } from "../../core/local/commits/check-draft.js";
import { describeDifferences } from "../../core/local/commits/report.js";
import { commitsInUtf8, pendingCommit } from "../../core/local/system/git/pending-commit.js";
import {
  type LoadedPolicy,
  loadOwnPolicy,
  loadPolicy,
  type PolicySource,
  usablePolicy,
} from "../../core/policy/load-policy.js";
import type { HookRunReport } from "../../schema/generated/reports/hook-run.js";
import type { Outcome } from "../cli/command.js";
import { policyOnDisk, requireCheckout } from "../project.js";
import { committerOf, withFormerSeats } from "../signature-policy.js";

const EXTENDS_WAIT_MS = 3000;

export async function hookRun(path: string): Promise<Outcome> {
  const checkout = await requireCheckout();
  const { loaded, notes } = await loadEvenOffline(policyOnDisk(checkout));
  // A hooks folder can be shared by every repository on a machine, so pass if this one has no rules.
  if (loaded.kind === "absent") return outcomeOf({ signed: null, differences: [] }, [], notes);
  const policy = await withFormerSeats(usablePolicy(loaded), checkout);

  const bytes = await readFile(path).catch((error: unknown) => {
    throw new Failure("message", `the message file cannot be read: ${messageOf(error)}`);
  });
  const draft = bytes.toString();
  const [pending, inUtf8] = await Promise.all([pendingCommit(process.cwd(), draft), commitsInUtf8(process.cwd())]);
  const checked = checkDraft(draft, pending, committerOf(), policy);
  if (checked.signed && checked.differences.length === 0) {
    // The diff that `git commit -v` adds below may be in any encoding. Git drops it.
    const authored = checked.text.slice(0, checked.text.indexOf(checked.signed));
    if (!inUtf8 || (!isUtf8(bytes) && authored.includes("\uFFFD"))) {
      const repair = "write it in UTF-8, or unset TEAMGATE_SEAT";
      throw new Failure("message", "the commit message is not UTF-8, so it cannot be signed", repair);
    }
    await writeFile(path, checked.text);
  }
  return outcomeOf(checked, describeDifferences(checked.differences, policy.commits), notes, path);
}

/** Falls back to the local rules if the shared ones cannot be fetched. The gate applies those later. */
async function loadEvenOffline(source: PolicySource): Promise<{ loaded: LoadedPolicy; notes: string[] }> {
  const { loaded: local, skipped } = await loadOwnPolicy(source.read);
  if (local.kind !== "valid" || skipped.length === 0) return { loaded: local, notes: [] };

  const whole = await Promise.race([
    loadPolicy(source).catch(() => null),
    delay(EXTENDS_WAIT_MS, null, { ref: false }),
  ]);
  if (whole?.kind === "valid") return { loaded: whole, notes: [] };
  // Exit once there is an exit code, so that a pending request does not keep git waiting.
  setInterval(() => process.exitCode === undefined || process.exit(), 100).unref();
  const note = `the rules shared from ${skipped.join(" and ")} cannot be read, so only this repository's own apply`;
  return { loaded: local, notes: [note] };
}

function outcomeOf(checked: Omit<CheckedDraft, "text">, described: string[], notes: string[], path = ""): Outcome {
  const ok = checked.differences.length === 0;
  const json: HookRunReport = {
    schema: { name: "teamgate.hook-run", version: 1 },
    ok,
    signed: ok ? checked.signed : null,
    differences: checked.differences.map(({ what, repair }) => ({ what, repair })),
    notes,
  };
  const lines = [...notes.map((note) => `teamgate: ${note}`), ...described];
  if (!ok) lines.push(`teamgate refused the commit. Correct the message, which is kept in ${path}, and commit again`);
  return { exit: ok ? "passed" : "refused", text: lines.join("\n"), json };
}
