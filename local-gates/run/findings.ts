import { attempt, Failure } from "../../core/base/failure.js";
import { type Block, section, t, terminalLines } from "../../core/base/text.js";
import { findingBlocks } from "../../core/gates/review/report/findings.js";
import { readRound, roundIfOpen } from "../../core/local/rounds/record.js";
import { roundFindings } from "../../core/local/rounds/review.js";
import type { RoundHost } from "../../core/local/rounds/round-host.js";
import type { Round } from "../../core/local/rounds/rules/round.js";
import type { Policy } from "../../core/policy/policy.js";
import { type PullFindings, queryFindings, roundFindingsReport } from "../../core/queries/findings.js";
import type { FindingsReport } from "../../schema/generated/reports/findings.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";
import { hostedContext } from "../hosted-context.js";
import { withRound } from "../round.js";

interface Flags {
  limit: number;
  repo?: string;
  round?: boolean;
}

type Listing = Outcome & { json: FindingsReport };

/** If no pull request or repository is named, an open round's findings are listed first. */
export async function findings(number: number | undefined, flags: Flags): Promise<Outcome> {
  const isHosted = number !== undefined || flags.repo !== undefined;
  if (isHosted && flags.round)
    throw new Failure(
      "invocation",
      "--round cannot be combined with a pull request or --repo",
      "give only one of them",
    );
  if (isHosted) return onGitHub(number, flags);
  if (flags.round) return withRound(async (host) => inRound(host, await readRound(host)));

  const local = await inOpenRound();
  if (!local) return onGitHub(number, flags);
  const hosted = await attempt(() => onGitHub(number, flags));
  if (hosted instanceof Failure) {
    const offline = "to list only the round's findings, run teamgate findings --round";
    throw new Failure(hosted.id, hosted.message, hosted.repair ? `${hosted.repair}; or, ${offline}` : offline);
  }
  const text = `${local.text}\n\nPull requests:\n${hosted.text}`;
  return { ...hosted, text, json: { ...local.json, ...hosted.json } };
}

/** Null outside a checkout, or if its settings are invalid, so that pull requests can still be listed. */
async function inOpenRound(): Promise<Listing | null> {
  const round = await attempt(() => withRound(roundIfOpen));
  if (round instanceof Failure && round.id === "record") throw round;
  return round === null || round instanceof Failure ? null : withRound((host) => inRound(host, round));
}

async function inRound(host: RoundHost, round: Round): Promise<Listing> {
  const number = round.start.round;
  const found = await roundFindings(host, round);
  const text = listing(`Round ${number}`, findingBlocks(found, host.rules));
  return { exit: "listed", text, json: roundFindingsReport(number, found.findings) };
}

async function onGitHub(number: number | undefined, flags: Flags): Promise<Listing> {
  const context = await hostedContext(await connect(flags.repo));
  const { pulls, report: json } = await queryFindings(context, number, flags.limit);
  const parts = pulls.map((found) => textOf(found, context.policy));
  if (pulls.length === 0) parts.push("There are no findings, and no merged file needs a review.");
  if (json.more) parts.push(`Only the newest ${flags.limit} of the pull requests were read. For more, raise --limit.`);
  return { exit: "listed", text: parts.join("\n\n"), json };
}

function textOf(found: PullFindings, policy: Policy): string {
  const owed = found.owed.map((path) => t`${path}`);
  const blocks = [...findingBlocks(found, policy), ...section("To be reviewed after merging", owed)];
  return listing(`#${found.pull.number} (${found.pull.state})`, blocks);
}

function listing(name: string, blocks: readonly Block[]): string {
  const lines = terminalLines(blocks);
  return lines.length > 0 ? [name, ...lines].join("\n  ") : `${name} has no findings`;
}
