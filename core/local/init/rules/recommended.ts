import type { SettingsFile } from "../../../../schema/generated/settings.js";

/** The comment above each setting that `init` writes under `policies` or `gates`. */
export const COMMENTS = {
  "red-clears": "Merges go on once the failed suite passes again.",
  "red-retries": "A suite that fails is re-run once before anyone is told.",
  "red-admits": "An exact revert of a commit that may have broken the branch can merge while it is red.",
  closures: "A closed finding stays closed until a push changes its file or its fix.",
  "review-clean": "A review written in prose never counts as one that found nothing.",
  selection: "The local gates run every test that a change can reach, with no cap.",
  install: "Prepares the temporary worktree of a sweep or an hourly pass.",
  typecheck: "Runs before the tests.",
  test: "Runs the tests that a change selects.",
  suite: "Runs every test.",
  unaccounted: "A changed file that no JavaScript or TypeScript test imports runs the suite.",
  map: "These files need no tests.",
};

/** A part of the settings, with only the keys that have a comment. */
export type Section<Name extends "policies" | "gates", All = NonNullable<SettingsFile[Name]>> = Pick<
  All,
  keyof All & keyof typeof COMMENTS
>;

/** What a new repository should start with, where that differs from the default. */
export const RECOMMENDED_POLICIES: Section<"policies"> = {
  "red-clears": "on-green",
  "red-retries": 1,
  "red-admits": "reverts",
  closures: "lasting",
  "review-clean": "explicit",
};
export const RECOMMENDED_GATES: Section<"gates"> = { selection: "complete" };
