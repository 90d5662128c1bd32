import { counted } from "../../base/strings.js";
import { SETTINGS_PATH } from "../../policy/policy.js";
import type { Choice } from "./plan.js";
import type { Selection } from "./select.js";

export interface Selected extends Selection {
  /** The commit that the working tree was compared with. */
  base: string;
  /** Files whose imports or path aliases could not be read. */
  unparsed: string[];
  /** The gate settings and package scripts that the change edits. The checks run with the edited versions. */
  changedCommands: string[];
  /** How many test files there are. */
  total: number;
}

export function describeSelection(selection: Selected): string[] {
  const { selected, deferred, hourly, exitIds } = selection;
  return [
    `${counted(selected.length, "test file")} selected, ${deferred.length} deferred`,
    ...selected.map(({ file, reason }) => `  run    ${file} (${reason})`),
    ...deferred.map(({ file, reason }) => `  defer  ${file} (${reason})`),
    ...(hourly.length > 0 ? [`${counted(hourly.length, "more file")} left to the hourly suite`] : []),
    ...(exitIds.length > 0 ? [`TEAM_EXIT_IDS=${exitIds.join(",")}`] : []),
    ...selection.suite.map((path) => `the whole suite is needed, because ${path} changed`),
    ...coverageWarnings(selection),
    ...selection.changedCommands.map(
      (name) => `warning: this branch changes ${name}, and is checked with its own version`,
    ),
  ];
}

/** A copy for display, with every path passed through `withhold`. */
export function redactSelection(selection: Selected, withhold: (path: string) => string): Selected {
  const shown = ({ file, reason }: Choice): Choice => ({
    file: withhold(file),
    reason: reason.replace(/(?<=^(?:imports|matches|loads|mapped from|suite for) ).*/s, (path) => withhold(path)),
  });
  return {
    ...selection,
    selected: selection.selected.map(shown),
    deferred: selection.deferred.map(shown),
    hourly: selection.hourly.map(shown),
    changedCommands: selection.changedCommands.map((name) =>
      withhold(name.replace(/(?<= in ).*/s, (path) => withhold(path))),
    ),
    unaccounted: selection.unaccounted.map(withhold),
    unparsed: selection.unparsed.map(withhold),
    suite: selection.suite.map(withhold),
  };
}

/** The changed files that no selected test covers. */
export function uncheckedIn({ unaccounted, suite }: Selected): string[] {
  return suite.length > 0 ? [] : unaccounted;
}

/** The summary line of what was not run. `swept` is how many of those tests are queued for a sweep. */
export function describeLeftOut(selection: Selected, swept: number): string {
  const { selected, deferred, hourly, suite, total, changedCommands } = selection;
  const left = deferred.length + hourly.length;
  const unchecked = uncheckedIn(selection).length;
  const places = [
    ...(swept > 0 ? [`${swept} queued to run in the background`] : []),
    ...(left > swept ? [`${left - swept} left to the hourly suite`] : []),
  ];
  return [
    `left out: ${counted(left, "test file")} that the change affects${left > 0 ? ` (${places.join(", ")})` : ""}`,
    ...(suite.length === 0 && total > selected.length + left
      ? [`${total - selected.length - left} that it does not affect`]
      : []),
    ...(unchecked > 0 ? [`no known test covers ${counted(unchecked, "changed file")}`] : []),
    ...(changedCommands.length > 0 ? [`checked with this branch's own version of ${changedCommands.join(", ")}`] : []),
  ].join("; ");
}

function coverageWarnings({ unaccounted, unparsed, suite }: Selected): string[] {
  if (suite.length > 0) return [];
  return [
    ...unaccounted.map(
      (path) => `warning: no known test covers ${path}; list its tests under gates.map in ${SETTINGS_PATH}`,
    ),
    ...unparsed.map((path) => `warning: ${path} could not be parsed, so tests that depend on it may be missed`),
  ];
}
