import { relative, resolve } from "node:path";
import { checkProvenance } from "../../core/local/guards/check-provenance.js";
import { countsOf } from "../../core/local/guards/rules/provenance.js";
import type { Outcome } from "../cli/command.js";
import { openGuardProject } from "../project.js";

export async function guardProvenance(flags: { fixtures?: string; matrix?: string; write?: true }): Promise<Outcome> {
  const { root, policy } = await openGuardProject();
  const { fixtures = "test/fixtures", matrix = "contract/capture-coverage.json" } =
    policy.settings.guards.provenance ?? {};
  const folder = resolve(flags.fixtures ?? resolve(root, fixtures));
  const matrixFile = resolve(flags.matrix ?? resolve(root, matrix));
  const found = await checkProvenance(folder, matrixFile, flags.write ?? false);

  const { real, constructed, undocumented } = countsOf(found.matrix.fixtures);
  const state = { current: "is current", written: "was written", stale: "is stale or missing: run again with --write" };
  const lines = [
    ...found.matrix.problems,
    `${real} captured, ${constructed} constructed, ${undocumented} undocumented`,
    `${relative(".", matrixFile)} ${state[found.state]}`,
  ];
  return { exit: found.ok ? "passed" : "refused", text: lines.join("\n"), json: found };
}
