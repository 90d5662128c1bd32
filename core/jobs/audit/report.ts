import type { Breach, PushBypassed } from "../../../schema/generated/ledger-event.js";
import { digestOf } from "../../base/digest.js";
import { markdownOf } from "../../base/markdown.js";
import { shortSha } from "../../base/strings.js";
import { heading, list, own, paragraph, type Text, t } from "../../base/text.js";
import { checkName } from "../../verdict/verdict.js";

const STATE_TEXT = {
  refused: "was failing",
  waiting: "was still waiting",
  undecided: "was undecided",
  missing: "had no result",
};

/** A hidden tag at the start of the comment, so that a rerun does not post it twice. */
export function bypassTag(source: string): string {
  return `<!-- teamgate:audit ${digestOf(source).slice(0, 24)} -->`;
}

export function bypassComment({ source, branch, pusher, breaches }: PushBypassed): string {
  const hasText = breaches.some(({ kind }) => kind === "forbidden");
  const blocks = [
    heading(t`This push to ${branch}${pusher ? t` by ${pusher}` : []} bypassed Teamgate's required checks`),
    list(breaches.map(breachText)),
    ...(hasText
      ? [paragraph(t`That text is now in the branch's history. If it is a secret or a private link, revoke it.`)]
      : []),
    paragraph(
      t`Nothing is blocked. Check that this push was meant. If it was not, run ${"teamgate doctor"} to see who can bypass the checks.`,
    ),
    paragraph(
      t`A check that is wrong or stuck needs no bypass: it shows the ${"/teamgate"} command with which an owner lets the pull request through.`,
    ),
  ];
  return `${bypassTag(source)}\n${markdownOf(blocks)}`;
}

function breachText(breach: Breach): Text {
  switch (breach.kind) {
    case "force-push":
      return t`It was a force-push: ${shortSha(breach.dropped)} is no longer in the branch.`;
    case "direct-push":
      return t`${shortSha(breach.commit)} was pushed directly, with no pull request into this branch.`;
    case "gate":
      return t`#${breach.pull} was merged while ${checkName(breach.gate)} ${own(STATE_TEXT[breach.state])}.`;
    case "forbidden":
      return t`Line ${breach.line} of the message of ${shortSha(breach.commit)} matches the forbidden pattern ${`/${breach.pattern}/`}.`;
  }
}
