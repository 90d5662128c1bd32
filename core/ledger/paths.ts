export const LEDGER_BRANCH = "teamgate/ledger";
/** A backup ref, from which a deleted ledger branch is restored. */
export const LEDGER_ANCHOR = "refs/teamgate/anchor";
export const MARKERS_FOLDER = "markers";
/** An index of the commits that have blocking findings, so that one read finds those that a pull request holds. */
export const BLOCKED_COMMITS_PATH = "blocked-commits.jsonl";
/** The issues about watched suites and flaky jobs. */
export const ISSUES_PATH = "issues.jsonl";
export const FLAKES_FOLDER = "flakes";
export const REPAIRS_PATH = "repairs.jsonl";

/** GitHub lists at most 1,000 files in a folder, so this segment is the last and grows without limit. */
export const LAST_SEGMENT = 998;

/** All marker events go in one log, split into numbered files called segments. Gates read only the last. */
export function segmentPath(index: number): string {
  return `${MARKERS_FOLDER}/${String(index).padStart(4, "0")}.jsonl`;
}

export function segmentIndexOf(path: string): number | null {
  const digits = /^markers\/(\d{4})\.jsonl$/.exec(path)?.[1];
  return digits ? Number(digits) : null;
}

/** A pull request's or an issue's events. Folders hold at most 100 files, as GitHub lists only 1,000. */
export function threadPath(number: number): string {
  return `threads/${Math.floor(number / 10_000)}/${Math.floor(number / 100) % 100}/${number}.jsonl`;
}

export function threadOf(path: string): number | null {
  const digits = /^threads\/\d+\/\d+\/(\d+)\.jsonl$/.exec(path)?.[1];
  return digits ? Number(digits) : null;
}

/** Events about commits, in 65,536 buckets. */
export function commitPath(sha: string): string {
  return `commits/${sha.slice(0, 2)}/${sha.slice(2, 4)}.jsonl`;
}

/** The flakes of one month, in UTC. */
export function flakesPath(time: Date): string {
  return `${FLAKES_FOLDER}/${time.toISOString().slice(0, 7)}.jsonl`;
}

/** Where a repair keeps a file's unreadable lines, for people to inspect. Teamgate does not use them. */
export function quarantinePath(path: string): string {
  return `quarantine/${path}.txt`;
}
