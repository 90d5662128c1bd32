import { selectTests } from "../../core/local/checks/select-tests.js";
import { describeSelection } from "../../core/local/selection/describe.js";
import type { SelectReport } from "../../schema/generated/reports/select.js";
import type { Outcome } from "../cli/command.js";
import { placeOf } from "../place.js";
import { openProject } from "../project.js";

export async function runSelect(options: { base?: string }): Promise<Outcome> {
  const selection = await selectTests(placeOf(await openProject()), options.base);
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
