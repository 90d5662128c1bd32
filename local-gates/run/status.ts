import { Failure } from "../../core/base/failure.js";
import { terminalLines } from "../../core/base/text.js";
import type { RepoContext } from "../../core/context/repo-context.js";
import { requirePull } from "../../core/context/require-pull.js";
import { judgePull } from "../../core/jobs/pull/judge-pull.js";
import { readOverview } from "../../core/queries/overview.js";
import { type Status, statusBlocks, statusReport } from "../../core/queries/status.js";
import { isAgainst } from "../../core/verdict/observed.js";
import { blocksOf, checkName, type Verdict, worstOf } from "../../core/verdict/verdict.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";
import { anyHostedContext } from "../hosted-context.js";

export async function status(number: number | undefined, named: string | undefined): Promise<Outcome> {
  const context = await anyHostedContext(await connect(named));
  return number === undefined ? ofRepository(context) : ofPull(context, number);
}

async function ofRepository(context: RepoContext): Promise<Outcome> {
  const { pulls, ...rest } = await readOverview(context);
  const judged = pulls.map(({ pull, verdicts }) => ({ pull: pull.number, commit: pull.head.sha, verdicts }));
  const found: Status = { ...rest, pulls: judged };
  const text = terminalLines(statusBlocks(found, context.policy)).join("\n");
  return {
    exit: found.problem ? "undecided" : "listed",
    text,
    json: statusReport(context.repo.name, found, context.policy),
  };
}

async function ofPull(context: RepoContext, number: number): Promise<Outcome> {
  const { state } = await requirePull(context.repo, number);
  const judged = state === "open" && (await judgePull(context, { kind: "pull", number }));
  if (!judged) throw new Failure("no-pull", `#${number} is no longer open`, `see teamgate log ${number}`);
  if (judged.fault) throw judged.fault;
  const json = statusReport(
    context.repo.name,
    { ...(await readOverview(context, 0)), pulls: [judged] },
    context.policy,
  );
  const passes = worstOf(judged.verdicts)?.state === "passed";
  const passing = judged.verdicts.some(isAgainst)
    ? "would be blocked if every gate were enforced"
    : "passes every gate";
  const heading = `#${number} at ${judged.commit} ${passes ? passing : "is blocked"}`;
  return { exit: passes ? "passed" : "blocked", text: [heading, ...judged.verdicts.map(gateText)].join("\n\n"), json };
}

function gateText(verdict: Verdict): string {
  const lines = [...terminalLines(blocksOf(verdict)), ...(verdict.url ? [verdict.url] : [])];
  return [`${checkName(verdict.gate)}: ${verdict.state}`, ...lines.map((line) => `  ${line}`)].join("\n");
}
