import type { SuitePassReport } from "../../../schema/generated/reports/suite-pass.js";
import { messageOf } from "../../base/failure.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import type { LocalContext } from "./local-context.js";
import { isNotInstalled } from "./not-installed.js";
import { notify } from "./notify.js";
import { type Ending, renderReport, type SuiteReport, summarize } from "./rules/report.js";
import { failedFiles } from "./rules/test-run.js";

// A pass is one run of the hourly suite or of a hub sweep.

export type PassResult = Omit<SuitePassReport, "schema">;

export function skipped(why: string, commit: string | null = null): PassResult {
  return { verdict: "SKIPPED", message: `skipped: ${why}`, commit, failures: [], report: null, marker: null };
}

/** A failed checkout or install, or a missing runner, is not the commit's fault, so it raises no marker. */
export function endedInError({ settings }: LocalContext, error: unknown): Ending {
  if (!isNotInstalled(error)) return { verdict: "ERROR", cause: messageOf(error) };
  const repair = settings.gates.install
    ? "change gates.install so that it installs it"
    : `set gates.install in ${SETTINGS_PATH} to the command that installs it`;
  return { verdict: "ERROR", cause: `${error.message} in the temporary worktree; ${repair}` };
}

/** Writes a pass's report to `path` in the notes folder. */
export async function reportPass({ notes }: LocalContext, path: string, report: SuiteReport): Promise<PassResult> {
  const { verdict, commit, run, marker } = report;
  await notes.write(path, renderReport(report));
  const failures = run ? failedFiles(run) : [];
  return { verdict, message: summarize(report), commit, failures, report: `${notes.dir}/${path}`, marker };
}

export async function notifyOfPass(local: LocalContext, { message, report }: PassResult): Promise<void> {
  if (report) await notify(local, `${message}; see ${report}`);
}
