import { counted } from "../report/words.js";
import type { Choice, Selection } from "./select.js";

export interface Selected extends Selection {
  /** The commit that the working tree was compared with. */
  base: string;
  /** Files whose imports or path aliases could not be read. */
  unparsed: string[];
}

export function describeSelection(selection: Selected): string[] {
  const { selected, deferred, hourly, exitIds } = selection;
  return [
    `${counted(selected.length, "test file")} selected, ${deferred.length} deferred`,
    ...selected.map(({ file, reason }) => `  run    ${file} (${reason})`),
    ...deferred.map(({ file, reason }) => `  defer  ${file} (${reason})`),
    ...(hourly.length > 0 ? [`${counted(hourly.length, "more file")} left to the hourly suite`] : []),
    ...(exitIds.length > 0 ? [`TEAM_EXIT_IDS=${exitIds.join(",")}`] : []),
    ...selection.suite.map((path) => `${path} calls for the whole suite`),
    ...blindSpots(selection),
  ];
}

/** For showing: every path in it has been through `withhold`. */
export function withheld(selection: Selected, withhold: (path: string) => string): Selected {
  const shown = ({ file, reason }: Choice): Choice => ({
    file: withhold(file),
    reason: reason.replace(/(?<=^(?:imports|matches|mapped from|suite for) ).*/s, (path) => withhold(path)),
  });
  return {
    ...selection,
    selected: selection.selected.map(shown),
    deferred: selection.deferred.map(shown),
    unaccounted: selection.unaccounted.map(withhold),
    unparsed: selection.unparsed.map(withhold),
    suite: selection.suite.map(withhold),
  };
}

/** The changed files that a pass says nothing about. */
export function uncheckedIn({ unaccounted, suite }: Selected): string[] {
  return suite.length > 0 ? [] : unaccounted;
}

function blindSpots({ unaccounted, unparsed, suite }: Selected): string[] {
  if (suite.length > 0) return [];
  return [
    ...unaccounted.map((path) => `warning: no rule accounts for ${path}; give it tests under gates.map`),
    ...unparsed.map((path) => `warning: ${path} could not be parsed, so tests that depend on it may be missed`),
  ];
}
