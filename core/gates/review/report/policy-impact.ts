import { counted } from "../../../base/strings.js";
import { type Block, code, heading, own, paragraph, type Text, t } from "../../../base/text.js";
import type { PolicyImpact } from "../rules/review-state.js";

/** Goes at the start of the headline, because a commit status shows nothing else. */
export function impactWarning(impact: PolicyImpact | null): Text {
  const count = impact?.numbers.length ?? 0;
  return count > 0 ? own(`Merging this would fail ${counted(count, "open pull request")}. `) : [];
}

export function impactBlocks(impact: PolicyImpact | null): Block[] {
  if (!impact) return [];
  const { numbers, untried, retired } = impact;
  const failing = numbers.map((number) => `#${number}`).join(", ");
  return [
    heading(t`Open pull requests under the proposed policy`),
    ...(numbers.length > 0
      ? [paragraph(own(`These pass the signature gate now, and would fail it: ${failing}.`))]
      : []),
    ...(untried > 0
      ? [paragraph(own(`${counted(untried, "open pull request")} could not be tried, and may fail.`))]
      : []),
    ...(retired.length > 0
      ? [
          paragraph(t`To keep their signatures valid, add this to ${".github/teamgate.yml"} in this pull request:`),
          code("text", ["retired:", ...retired.map((line) => `  ${line}`)]),
        ]
      : []),
  ];
}
