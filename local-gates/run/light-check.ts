import { counted } from "../../core/base/strings.js";
import { lightCheck } from "../../core/local/checks/light-check.js";
import type { GateResult } from "../../core/local/checks/steps.js";
import { describeLeftOut } from "../../core/local/selection/describe.js";
import type { LightCheckReport } from "../../schema/generated/reports/light-check.js";
import type { Outcome } from "../cli/command.js";
import { withLocalContext } from "../local-context.js";

export async function runLightCheck(options: { base?: string }): Promise<Outcome> {
  const result = await withLocalContext((local) => lightCheck(local, options.base));
  const { shown, failure, privateHits, sweep } = result;
  const schema = { name: "teamgate.light-check", version: 1 } as const;
  const json: LightCheckReport = { schema, ...checkFields(result), private: privateHits };
  const text = `${describeCheck("light-check", result)}\n${describeLeftOut(shown, sweep ? shown.deferred.length : 0)}`;
  return { exit: failure ? "failed" : "passed", text, json };
}

export function checkFields({ shown, failure, sweep }: GateResult): Omit<LightCheckReport, "schema" | "private"> {
  const { base, selected, deferred, hourly, unaccounted, changedCommands } = shown;
  const outcome = { ok: !failure, failure: failure && { step: failure.step, files: failure.files } };
  return { ...outcome, base, selected, deferred, hourly, unaccounted, changed_commands: changedCommands, sweep };
}

const STEP_FAILURES = {
  "private-scan": "the commits contain private text",
  typecheck: "the type check found errors",
  signatures: "a commit message was refused",
  tests: "the tests did not pass",
};

export function describeCheck(gate: "light-check" | "push-gate", { shown, failure }: GateResult): string {
  const name = gate.replace("-", " ");
  if (failure) {
    const what = [`${name} failed: ${STEP_FAILURES[failure.step]}`, ...failure.files].join("\n  ");
    return `${what}\nfix the errors shown above, then run teamgate ${gate} again`;
  }
  const { selected, suite, unaccounted } = shown;
  if (suite.length > 0) return `${name} passed: the whole suite`;
  const passed = `${name} passed: ${counted(selected.length, "test file")}`;
  if (unaccounted.length === 0) return passed;
  return [`${passed}\nnot checked, because no known test covers them:`, ...unaccounted].join("\n  ");
}
