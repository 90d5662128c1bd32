import type { SelftestReport } from "../../../schema/generated/reports/selftest.js";
import { markdownOf } from "../../base/markdown.js";
import { code, oneLine } from "../../base/text.js";

const HOSTS = { app: "the App", action: "the Action", unknown: "no results seen" };
const WIDTH = { state: 11, seconds: 9 };

/** One fenced block, to paste into a bug report. */
export function describeSelftest({ version, server, host, assumptions, timings, left_over }: SelftestReport): string {
  const time = (seconds: number | null): string => (seconds === null ? "" : `${seconds} s`).padEnd(WIDTH.seconds);
  const count = (wanted: string): number => assumptions.filter(({ state }) => state === wanted).length;
  const lines = [
    `Teamgate ${version} self-test on ${server}, ${HOSTS[host ?? "unknown"]}`,
    `${count("held")} held, ${count("failed")} failed, ${count("not-tried")} not tried`,
    "",
    ...assumptions.flatMap(({ id, says, state, seconds, detail }) => [
      `${state.replace("-", " ").padEnd(WIDTH.state)}${time(seconds)}${id}: ${says}`,
      ...(detail ? [`${" ".repeat(WIDTH.state + WIDTH.seconds)}${oneLine(detail)}`] : []),
    ]),
    ...(timings.length > 0 ? ["", "Time from each step to its results:"] : []),
    ...timings.map(({ step, seconds }) => `${time(seconds)}${oneLine(step)}`),
    ...(left_over.length > 0 ? ["", "The clean-up could not do these, so do them by hand:"] : []),
    ...left_over.map(oneLine),
  ];
  return markdownOf([code("text", lines)]);
}
