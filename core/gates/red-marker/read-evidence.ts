import type { Host } from "../../context/host.js";
import { readReports } from "../../context/read-reports.js";
import { type Evidence, evidenceOf } from "./rules/suite-evidence.js";

export type CommitEvidence = Evidence & { sha: string };

/** The result of each of these suites that has passed or failed on a branch's commit. */
export async function readEvidence(
  host: Host,
  branch: string,
  sha: string,
  suites: readonly string[],
): Promise<CommitEvidence[]> {
  const reports = await readReports(host, sha, suites);
  return suites.flatMap((suite) => evidenceOf(reports, suite, branch) ?? []).map((evidence) => ({ ...evidence, sha }));
}

export async function passesOn(host: Host, branch: string, sha: string, suite: string): Promise<boolean> {
  return (await readEvidence(host, branch, sha, [suite])).some(({ passed }) => passed);
}
