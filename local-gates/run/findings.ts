import { requirePull } from "../../core/flows/pull/require-pull.js";
import { findingsOnPull, findingsOnPulls, type PullFindings } from "../../core/flows/query-findings.js";
import { findingRecord } from "../../core/report/finding-record.js";
import { findingBlocks } from "../../core/report/findings-display.js";
import { section, t, terminalLines } from "../../core/report/text.js";
import type { Policy } from "../../core/team/policy.js";
import type { FindingsReport } from "../../schema/generated/reports/findings.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";
import { hostedSite } from "../hosted-site.js";

export async function findings(number: number | undefined, flags: { limit: number; repo?: string }): Promise<Outcome> {
  const site = await hostedSite(await connect(flags.repo));
  const { pulls, more } =
    number === undefined
      ? await findingsOnPulls(site, flags.limit)
      : { pulls: [await findingsOnPull(site, await requirePull(site.repo, number))], more: false };

  const json: FindingsReport = {
    schema: { name: "teamgate.findings", version: 1 },
    repository: site.repo.name,
    findings: pulls.flatMap(({ pull, findings }) => findings.map((finding) => findingRecord(pull.number, finding))),
    pulls: pulls.map(({ pull: { number, state, head }, floor, revision, owed }) => ({
      ...{ number, state, head: head.sha, rounds: floor.rounds, critical_floor: floor.critical },
      ...{ revision: revision?.kind ?? null, owed },
    })),
    more,
  };
  const parts = [
    ...(pulls.length > 0 ? pulls.map((found) => textOf(found, site.policy)) : ["No findings, and no review is owed."]),
    ...(more ? [`Only the newest ${flags.limit} pull requests were read; --limit reads more.`] : []),
  ];
  return { exit: "listed", text: parts.join("\n\n"), json };
}

function textOf(found: PullFindings, policy: Policy): string {
  const owed = found.owed.map((path) => t`${path}`);
  const lines = terminalLines([...findingBlocks(found, policy), ...section("Owed a review after landing", owed)]);
  const heading = `#${found.pull.number} (${found.pull.state})${lines.length === 0 ? " has no findings" : ""}`;
  return [heading, ...lines.map((line) => `  ${line}`)].join("\n");
}
