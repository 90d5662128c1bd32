import { type Block, joined, own, paragraph, type Text, t } from "../../../base/text.js";
import { blocks } from "../rules/findings.js";
import type { AwaitedBot, FindingsState } from "../rules/review-state.js";

/** Names each bot plainly, never with the mention or the phrase that starts it. */
export function awaitedBotsText(bots: readonly AwaitedBot[]): Text {
  return joined(
    bots.map(({ name, why }) => t`. ${name} ${own(why)}`),
    "",
  );
}

/** What to know about the bots' findings that still block. */
export function botFindingNotes({ findings, floor }: FindingsState): Block[] {
  if (!findings.some((finding) => blocks(finding) && finding.finder.as === "bot")) return [];
  const closing = t`A review bot closes its own findings once it sees the fix. Whoever may close one can also press Resolve conversation; an author's Resolve closes nothing. If this does not update, as when Teamgate runs as an Action, comment ${"/teamgate recheck"}.`;
  const atFloor = t`The floor defers only a bot's advisory findings, as bots give no direction or baseline. One ${"/teamgate accept"} can name all the rest.`;
  return [paragraph(closing), ...(floor.critical ? [paragraph(atFloor)] : [])];
}
