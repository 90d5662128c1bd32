import { stripVTControlCharacters } from "node:util";
import type { Notes } from "../system/notes.js";
import { shortHash } from "./file-names.js";
import type { LocalContext } from "./local-context.js";
import type { StepFailure } from "./steps.js";

const GATES = ["push-gate", "light-check"] as const;
type LocalGate = (typeof GATES)[number];

export interface LastFailure {
  gate: LocalGate;
  commit: string;
  step: string;
  /** The failing files, then the end of the step's output. */
  lines: string[];
}

const OUTPUT_LINES = 30;

function pathOf(gate: LocalGate, branch: string): string {
  return `last-failure/${shortHash(branch)}.${gate}`;
}

/** Keeps a gate's failure on the checked-out branch for `teamgate todo`, until the gate passes. */
export async function noteResult(
  { notes, worktree }: LocalContext,
  gate: LocalGate,
  failure: StepFailure | null,
): Promise<void> {
  const [branch, commit] = await Promise.all([worktree.branch(), worktree.resolve("HEAD")]);
  if (!branch || !commit) return;
  // The push gate runs every step of the light check, so its result replaces both.
  await notes.remove(pathOf("light-check", branch));
  if (!failure) return notes.remove(pathOf(gate, branch));
  const output = stripVTControlCharacters(failure.output).split(/[\r\n]+/);
  const lines = [commit, failure.step, ...failure.files, ...output.slice(-OUTPUT_LINES)];
  await notes.write(pathOf(gate, branch), lines.join("\n"));
}

export async function lastFailures(notes: Notes, branch: string): Promise<LastFailure[]> {
  const texts = await Promise.all(GATES.map((gate) => notes.read(pathOf(gate, branch))));
  return GATES.flatMap((gate, index) => {
    const [commit, step, ...lines] = (texts[index] ?? "").split("\n").filter((line) => line.trim());
    return commit && step ? [{ gate, commit, step, lines }] : [];
  });
}
