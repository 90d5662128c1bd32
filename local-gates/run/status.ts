import { terminalLines } from "../../core/base/text.js";
import type { RepoContext } from "../../core/context/repo-context.js";
import { failingNames, pullStatus, repositoryStatus, statusBlocks } from "../../core/queries/status.js";
import { isAgainst } from "../../core/verdict/observed.js";
import { blocksOf, checkName, type Verdict, worstOf } from "../../core/verdict/verdict.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";
import { anyHostedContext } from "../hosted-context.js";

export async function status(number: number | undefined, named: string | undefined): Promise<Outcome> {
  const context = await anyHostedContext(await connect(named));
  if (number !== undefined) return ofPull(context, number);
  const { status, blocked, report } = await repositoryStatus(context);
  const text = terminalLines(statusBlocks(status, blocked, context.policy)).join("\n");
  return { exit: report.problem ? "undecided" : "listed", text, json: report };
}

async function ofPull(context: RepoContext, number: number): Promise<Outcome> {
  const { judged, trunk, blocked, report: json } = await pullStatus(context, number);
  const passes = worstOf(judged.verdicts)?.state === "passed";
  const passing = judged.verdicts.some(isAgainst)
    ? "would be blocked if every gate were enforced"
    : "passes every gate";
  const failing = blocked
    ? "is blocked"
    : `does not pass, but no rule requires ${failingNames(judged.verdicts).join(" or ")} on ${trunk}`;
  const heading = `#${number} at ${judged.commit} ${passes ? passing : failing}`;
  return { exit: passes ? "passed" : "blocked", text: [heading, ...judged.verdicts.map(gateText)].join("\n\n"), json };
}

function gateText(verdict: Verdict): string {
  const lines = [...terminalLines(blocksOf(verdict)), ...(verdict.url ? [verdict.url] : [])];
  return [`${checkName(verdict.gate)}: ${verdict.state}`, ...lines.map((line) => `  ${line}`)].join("\n");
}
