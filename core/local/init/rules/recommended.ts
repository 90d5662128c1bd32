import type { SettingsFile } from "../../../../schema/generated/settings.js";
import type { Policies } from "../../../policy/settings.js";

/** One line of the settings that `init` writes, with the comment above it. */
export type Recommendation = { comment: string } & (
  | { [Key in keyof Policies]: { section: "policies"; key: Key; value: Policies[Key] } }[keyof Policies]
  | { [Key in keyof Gates]: { section: "gates"; key: Key; value: Gates[Key] } }[keyof Gates]
);

type Gates = Required<NonNullable<SettingsFile["gates"]>>;

/** What a new repository should start with, where that differs from the default. */
export const RECOMMENDED: readonly Recommendation[] = [
  {
    section: "policies",
    key: "red-clears",
    value: "on-green",
    comment: "Merges go on once the failed suite passes again.",
  },
  {
    section: "policies",
    key: "red-retries",
    value: 1,
    comment: "A suite that fails is re-run once before anyone is told.",
  },
  {
    section: "policies",
    key: "red-admits",
    value: "reverts",
    comment: "An exact revert of a commit that may have broken the branch can merge while it is red.",
  },
  {
    section: "policies",
    key: "closures",
    value: "lasting",
    comment: "A closed finding stays closed until a push changes its file or its fix.",
  },
  {
    section: "policies",
    key: "review-clean",
    value: "explicit",
    comment: "A review written in prose never counts as one that found nothing.",
  },
  {
    section: "gates",
    key: "selection",
    value: "complete",
    comment: "The local gates run every test that a change can reach, with no cap.",
  },
];
