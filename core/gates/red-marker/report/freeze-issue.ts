import { markdownOf } from "../../../base/markdown.js";
import { clipped, minuteOf } from "../../../base/strings.js";
import { list, oneLine, own, paragraph, t } from "../../../base/text.js";
import type { Marker } from "../../../ledger/events.js";
import { bareName } from "../../../policy/actor.js";
import type { Policy } from "../../../policy/policy.js";
import { wayOutBlocks } from "../../../verdict/verdict.js";
import { ANY_HEAD, conditionOf, markerWaysOut } from "../report.js";

/** The tracking issue of a freeze. Nothing is broken, so it names no commit and no suspect. */
export function freezeIssue(marker: Marker, effect: string, policy: Policy): { title: string; body: string } {
  const { id, branch, reason, since, by, fixes } = marker;
  const exceptions = new Map(
    fixes.map((fix) => [fix.pull, t`Exception admitted: #${fix.pull}, by ${bareName(fix.by)}`]),
  );
  const blocks = [
    paragraph(t`${branch} is ${own(conditionOf(marker))}. ${own(effect)}.`),
    list([t`Reason: ${reason}`, t`Frozen ${own(minuteOf(since))} by ${bareName(by)}`, ...exceptions.values()]),
    ...markerWaysOut(marker, ANY_HEAD, policy).flatMap(wayOutBlocks),
    paragraph(own("Commands work here and on any pull request. Closing this issue does not end the freeze.")),
  ];
  const title = clipped(oneLine(`${id}: ${branch} is frozen`), 200);
  return { title, body: `<!-- teamgate:marker ${id} -->\n${markdownOf(blocks)}` };
}
