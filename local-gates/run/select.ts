import { worktreeAt } from "../../core/adapters/git/worktree.js";
import { selectTests } from "../../core/flows/local/select-tests.js";
import { knobsOf } from "../../core/paces/knobs.js";
import { describeSelection } from "../../core/selection/describe.js";
import type { SelectReport } from "../../schema/generated/reports/select.js";
import type { Outcome } from "../cli/command.js";
import { openProject } from "../project.js";

export async function runSelect(options: { base?: string }): Promise<Outcome> {
  const { root, policy } = await openProject();
  const { settings } = policy;
  const place = { worktree: worktreeAt(root, settings.gates.junit), settings, knobs: knobsOf(process.env) };
  const selection = await selectTests(place, options.base);
  const { base, selected, deferred, unaccounted, hourly, suite, unparsed, exitIds } = selection;
  const json: SelectReport = {
    schema: { name: "teamgate.select", version: 1 },
    base,
    selected,
    deferred,
    unaccounted,
    hourly,
    suite,
    unparsed,
    exit_ids: exitIds,
  };
  return { exit: "selected", text: describeSelection(selection).join("\n"), json };
}
