import { resolve } from "node:path";
import { counted } from "../../core/base/strings.js";
import { checkDocs } from "../../core/local/guards/check-docs.js";
import { interruptible } from "../../core/local/system/processes.js";
import { millisecondsOf } from "../../core/policy/settings.js";
import type { DocsPage, DocsReport } from "../../schema/generated/reports/guard-docs.js";
import type { Outcome } from "../cli/command.js";
import { reportProgress } from "../cli/progress.js";
import { openGuardProject } from "../project.js";

/** Node fires a timer immediately if its delay is longer than this. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function guardDocs(
  paths: readonly string[],
  flags: { fixtures?: string; timeout?: string; write?: boolean },
): Promise<Outcome> {
  const { root, policy } = await openGuardProject();
  const { fixtures = "test/fixtures/docs", timeout = "60s" } = policy.settings.guards.docs ?? {};
  let started = 0;
  const options = {
    fixtures: flags.fixtures ?? resolve(root, fixtures),
    timeoutMs: Math.min(millisecondsOf(flags.timeout ?? timeout), LONGEST_TIMER_MS),
    write: flags.write ?? false,
    onExample: (): void => reportProgress(`example ${++started}`),
  };
  const pages = await interruptible((signal) => checkDocs(paths, { ...options, signal }));
  const ok = pages.every((page) => page.ok);
  const json: DocsReport = { schema: { name: "teamgate.guard-docs", version: 1 }, ok, pages };
  return { exit: ok ? "passed" : "refused", text: pages.flatMap(describePage).join("\n"), json };
}

function describePage({ file, ok, examples }: DocsPage): string[] {
  if (examples.length === 0) return [`${file}: no console example to run`];
  const remarks = examples.flatMap(({ line, status, detail }) => {
    if (status === "differs")
      return [
        `${file}:${line}: the example differs (- the page, + the real output); if the output is right, run again with --write\n${detail}`,
      ];
    if (status === "unrunnable") return [`${file}:${line}: the example could not be checked: ${detail}`];
    return status === "updated" ? [`${file}:${line}: updated`] : [];
  });
  return ok ? [...remarks, `${file}: ${counted(examples.length, "example")} ok`] : remarks;
}
