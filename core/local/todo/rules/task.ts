import type { TodoItem, TodoReport } from "../../../../schema/generated/reports/todo.js";
import { counted } from "../../../base/strings.js";
import { oneLine } from "../../../base/text.js";

/** Something left to do, and whether the seat that asks can do it. */
export interface Task extends TodoItem {
  isYours: boolean;
}

const MOST_URGENT_FIRST: readonly Task["kind"][] = [
  "commits",
  "failed-gate",
  "unpushed",
  "marker",
  "round-item",
  "finding",
  "blocker",
];
const DETAILS_SHOWN = 40;

export function sortTasks(tasks: readonly Task[]): Pick<TodoReport, "yours" | "waiting"> {
  const sorted = tasks.toSorted((a, b) => MOST_URGENT_FIRST.indexOf(a.kind) - MOST_URGENT_FIRST.indexOf(b.kind));
  const items = (wanted: boolean): TodoItem[] =>
    sorted.flatMap(({ isYours, ...item }) => (isYours === wanted ? [item] : []));
  return { yours: items(true), waiting: items(false) };
}

export function describeTodo({ branch, seat, pull, yours, waiting, unchecked }: TodoReport): string {
  const where = `${seat ? ` for ${seat}` : ""} on ${branch ?? "this commit"}${pull ? ` (#${pull})` : ""}`;
  return [
    yours.length > 0 ? `${counted(yours.length, "thing")} to do${where}:` : `Nothing to do${where}.`,
    ...yours.map((item, index) => describeItem(`${index + 1}.`, item)),
    ...(waiting.length > 0 ? ["Waiting on others:"] : []),
    ...waiting.map((item) => describeItem("-", item)),
    ...unchecked.map((what) => `Not checked: ${oneLine(what)}`),
  ].join("\n\n");
}

/** Details hold users' text, so each line starts with a bar and cannot pass for an item or a command. */
function describeItem(bullet: string, { title, details, commands }: TodoItem): string {
  const lines = details.flatMap((detail) => detail.split(/\r?\n/));
  const more = lines.length - DETAILS_SHOWN;
  return [
    `${bullet} ${oneLine(title)}`,
    ...lines.slice(0, DETAILS_SHOWN).map((line) => `   | ${line}`.trimEnd()),
    ...(more > 0 ? [`   (${counted(more, "more line")} with --json)`] : []),
    ...commands.map((command) => `   ${command.startsWith("/") ? "Comment, signed" : "Run"}: ${oneLine(command)}`),
  ].join("\n");
}
