import { shellWord, shortSha } from "../../../base/strings.js";
import { withoutLineBreaks } from "./report.js";

export const SHARED_MARKER = "hourly-suite/RED";
export const MARKER_FOLDERS = ["hourly-suite", "hub-sweep"] as const;

const STOPS_ALL_MERGES = "no merges into the integration branch until understood";
const STOPS_ONE_BRANCH = "no merge of this branch into the integration branch until understood";

export interface LocalMarker {
  /** Its path in the notes, such as `hub-sweep/RED-feat_x`. */
  name: string;
  /** Null for the integration branch's marker, which stops every merge. */
  branch: string | null;
  commit: string;
  /** The failing files, or how the run ended. */
  details: string[];
}

export function renderMarker({ branch, commit, details }: LocalMarker): string {
  const body = [commit, ...details.map(withoutLineBreaks)];
  return `${(branch === null ? [...body, STOPS_ALL_MERGES] : [`branch ${branch}`, ...body, STOPS_ONE_BRANCH]).join("\n")}\n`;
}

/** Parses a marker file. Any file counts as a marker, even an empty one. */
export function readMarker(name: string, text: string): LocalMarker {
  const lines = text.split("\n").map((line) => line.trim());
  const named = lines.find((line) => /^branch /i.test(line));
  const branch = name === SHARED_MARKER ? null : (named?.slice(7).trim() ?? name.replace(/^.*?\/RED-?/, ""));
  const rest = lines.filter((line) => line && line !== named && line !== STOPS_ALL_MERGES && line !== STOPS_ONE_BRANCH);
  const commit = rest.find((line) => /^[0-9a-f]{40,64}$/i.test(line)) ?? "";
  return { name, branch, commit: commit.toLowerCase(), details: rest.filter((line) => line !== commit) };
}

export function isMarkerFile(file: string): boolean {
  return /^RED($|-)/.test(file) && !/\.understood-\d[\w:.+-]*$/.test(file);
}

/** Whether it stops the merge of this branch into the integration branch. */
export function blocks(marker: LocalMarker, branch: string): boolean {
  const bare = (ref: string): string => ref.replace(/^(refs\/heads|refs\/remotes\/[^/]+|origin)\//, "");
  return marker.branch === null || bare(marker.branch) === bare(branch);
}

export function howToClear(name: string): string {
  return `once the failure is fixed or explained, run: teamgate red clear ${shellWord(name)} --reason "<the cause>"`;
}

export function describeMarker({ name, branch, commit, details }: LocalMarker): string {
  const stops = branch === null ? "stops every merge into the integration branch" : `stops the merge of ${branch}`;
  return [`${name} ${stops}${commit && ` (the tests did not pass on ${shortSha(commit)})`}`, ...details].join("\n  ");
}
