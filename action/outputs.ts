import { appendFile } from "node:fs/promises";
import * as core from "@actions/core";
import { markdownOf } from "../core/base/markdown.js";
import { heading, oneLine, own, plain } from "../core/base/text.js";
import type { Judgement } from "../core/context/host.js";
import { blocksOf, checkName } from "../core/verdict/verdict.js";
import { verdictsReport } from "../core/verdict/verdicts-report.js";
import type { VerdictsReport } from "../schema/generated/reports/verdicts.js";

/** A step's summary may have 1 MiB. */
const SUMMARY_BYTES_PER_GATE = 300_000;
const ANNOTATORS = { failure: core.error, warning: core.warning, notice: core.notice };

/** The runner treats `::` at the start of a line, and `##[` anywhere in one, as a workflow command. */
export function escapeForLog(text: string): string {
  return oneLine(text)
    .replaceAll("##[", "## [")
    .replace(/^\s*::/, ": :");
}

export async function writeOutputs(judgement: Judgement | null): Promise<void> {
  const report: VerdictsReport = { schema: { name: "teamgate.verdicts", version: 1 }, ...verdictsReport(judgement) };
  core.setOutput("verdict", report.verdict);
  core.setOutput("report", JSON.stringify(report));

  let summary = "";
  for (const verdict of judgement?.verdicts ?? []) {
    const title = `${checkName(verdict.gate)}: ${verdict.wouldBe ? "observed" : verdict.state}`;
    const headline = escapeForLog(plain(verdict.headline));
    if (verdict.state === "passed") core.info(`${title}: ${headline}`);
    else (verdict.state === "waiting" ? core.notice : core.error)(headline, { title });
    // No API returns a step's summary, so an agent reads the repair in the log.
    if ((verdict.wouldBe ?? verdict.state) !== "passed")
      for (const line of markdownOf(blocksOf(verdict)).split("\n")) core.info(escapeForLog(line));
    for (const { level, path, line, title, message } of verdict.annotations ?? []) {
      ANNOTATORS[level](escapeForLog(message), {
        title: escapeForLog(title),
        file: escapeForLog(path),
        startLine: line,
      });
    }
    summary += `${markdownOf([heading(own(title)), ...blocksOf(verdict)], SUMMARY_BYTES_PER_GATE)}\n\n`;
  }
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (path && summary) await appendFile(path, summary);
}
