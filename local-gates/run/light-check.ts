import { counted } from "../../core/base/strings.js";
import { noteResult } from "../../core/local/checks/last-failure.js";
import { lightCheck } from "../../core/local/checks/light-check.js";
import type { StepFailure } from "../../core/local/checks/steps.js";
import { describeLeftOut, type Selected } from "../../core/local/selection/describe.js";
import type { LightCheckReport } from "../../schema/generated/reports/light-check.js";
import type { Outcome } from "../cli/command.js";
import { withLocalContext } from "../local-context.js";

export async function runLightCheck(options: { base?: string }): Promise<Outcome> {
  const {
    shown: selection,
    failure,
    privateHits,
    sweep,
  } = await withLocalContext(async (local) => {
    const result = await lightCheck(local, options.base);
    await noteResult(local, "light-check", result.failure);
    return result;
  });
  const json: LightCheckReport = {
    schema: { name: "teamgate.light-check", version: 1 },
    ...checkFields(selection, failure),
    private: privateHits,
    sweep,
  };
  const leftOut = describeLeftOut(selection, sweep ? selection.deferred.length : 0);
  return {
    exit: failure ? "failed" : "passed",
    text: `${describeCheck("light-check", selection, failure)}\n${leftOut}`,
    json,
  };
}

export function checkFields(
  { base, selected, deferred, hourly, unaccounted, changedCommands }: Selected,
  failure: StepFailure | null,
): Omit<LightCheckReport, "schema" | "private" | "sweep"> {
  const failed = failure && { step: failure.step, files: failure.files };
  return {
    ok: !failure,
    failure: failed,
    base,
    selected,
    deferred,
    hourly,
    unaccounted,
    changed_commands: changedCommands,
  };
}

const STEP_FAILURES = {
  "private-scan": "the commits contain private text",
  typecheck: "the type check found errors",
  signatures: "a commit message was refused",
  tests: "the tests did not pass",
};

export function describeCheck(
  gate: "light-check" | "push-gate",
  selection: Selected,
  failure: StepFailure | null,
): string {
  const name = gate.replace("-", " ");
  if (failure) {
    const what = [`${name} failed: ${STEP_FAILURES[failure.step]}`, ...failure.files].join("\n  ");
    return `${what}\nfix the errors shown above, then run teamgate ${gate} again`;
  }
  const { selected, suite, unaccounted } = selection;
  if (suite.length > 0) return `${name} passed: the whole suite`;
  const passed = `${name} passed: ${counted(selected.length, "test file")}`;
  if (unaccounted.length === 0) return passed;
  return [`${passed}\nnot checked, because no known test covers them:`, ...unaccounted].join("\n  ");
}
