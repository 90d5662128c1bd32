import { type Block, code, heading, joined, paragraph, t } from "../../../base/text.js";
import { agentOfAddress } from "../../../policy/agents.js";
import { seatsBoundTo } from "../../../policy/commenter.js";
import { pullMarks } from "../../../policy/marks.js";
import type { Policy } from "../../../policy/policy.js";
import type { CheckedCommit } from "../rules/check.js";
import { isFixedBySigning, lacksSignature } from "../rules/signature-violations.js";

const SHOWN = 10;

/** A bot that is not a coding agent, such as Dependabot. It has no seat to sign as. */
export function isOrdinaryBot(login: string, policy: Policy): boolean {
  const isAgent = pullMarks(login, "").length > 0 || seatsBoundTo(login, policy).length > 0;
  return login.endsWith("[bot]") && !isAgent;
}

/** The ordinary bot whose address authored a commit. */
export function botOf(authorEmail: string, policy: Policy): string | null {
  const [, login] = /^(?:\d+\+)?([\w.-]+\[bot\])@users\.noreply\./.exec(authorEmail.toLowerCase()) ?? [];
  return login && !agentOfAddress(authorEmail) && isOrdinaryBot(login, policy) ? login : null;
}

/** Whether `teamgate sign` would repair a commit. It is not for an ordinary bot's. */
export function agentMaySign(commits: readonly CheckedCommit[], policy: Policy): boolean {
  return commits.some(
    ({ commit, violations }) => violations.some(isFixedBySigning) && !botOf(commit.authorEmail, policy),
  );
}

/** Advice for unsigned text from a bot or a person. `bodyBy` is the opener, or null if the body is signed. */
export function notByAgentBlocks(commits: readonly CheckedCommit[], bodyBy: string | null, policy: Policy): Block[] {
  const unsigned = commits.filter(({ violations }) => lacksSignature(violations));
  const authors = [
    ...unsigned.map(({ commit }) => botOf(commit.authorEmail, policy)),
    ...(bodyBy === null ? [] : [isOrdinaryBot(bodyBy, policy) ? bodyBy : null]),
  ];
  const bots = [...new Set(authors.filter((bot) => bot !== null))].slice(0, SHOWN);
  return [...botBlocks(bots, policy), ...(authors.includes(null) ? PERSON_BLOCKS : [])];
}

const PERSON_BLOCKS: Block[] = [
  heading(t`Other ways to sign`),
  paragraph(
    t`A person never signs as an agent, and comments ${"/teamgate sign"} instead. If no agent uses their address, an owner can list it under ${"identity.humans"}.`,
  ),
];

function botBlocks(bots: readonly string[], { settings }: Policy): Block[] {
  if (bots.length === 0) return [];
  const unlisted = bots.filter((bot) => !settings.unsigned.includes(bot));
  return [
    heading(t`A bot wrote it`),
    ...(unlisted.length > 0
      ? [
          paragraph(t`To let ${joined(unlisted)} through, an owner puts this in ${".github/teamgate.yml"}:`),
          code("text", [`unsigned: ${JSON.stringify([...settings.unsigned, ...unlisted])}`]),
        ]
      : []),
    paragraph(
      t`${"unsigned"} covers a bot's commit only if GitHub shows it as verified. For any other, a person with write access comments ${"/teamgate sign"}.`,
    ),
  ];
}
