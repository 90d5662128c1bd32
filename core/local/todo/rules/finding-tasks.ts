import { shellWord } from "../../../base/strings.js";
import type { Authors } from "../../../context/rules/authors.js";
import { blocks, type Finding, mayClose } from "../../../gates/review/rules/findings.js";
import { seatActor } from "../../../policy/actor.js";
import type { Seat } from "../../../policy/team.js";
import type { Task } from "./task.js";

/** The commands that answer a finding, on a pull request or in a round. */
export interface FindingCommands {
  /** Hands in a fix. */
  deliver: string;
  decline(id: string): string;
  close(id: string): string;
}

/** With no seat set, or when no seat has signed the work yet, whoever asks is taken for the author. */
export function isAuthorSeat(seat: Seat | null, { seats }: Authors): boolean {
  return seat === null || seats.size === 0 || seats.has(seat.name.toLowerCase());
}

/** Whether the author has yet to fix or decline it. */
export function awaitsAuthor(finding: Finding): boolean {
  return blocks(finding) && !finding.decline && finding.askedAt !== null;
}

export function findingTasks(
  findings: readonly Finding[],
  { seat, isAuthor }: { seat: Seat | null; isAuthor: boolean },
  commands: FindingCommands,
): Task[] {
  return findings.filter(blocks).map((finding): Task => {
    const { id, title, path, line, body, url } = finding;
    const what = `${id}${path ? ` at ${path}${line ? `:${line}` : ""}` : ""}: ${title}`;
    const task = { kind: "finding", details: [body, url].flatMap((text) => text || []) } as const;
    const common = { ...task, finding: { id, path, line } };
    if (finding.decline)
      return { ...common, isYours: false, title: `An owner must decide on the declined ${what}`, commands: [] };
    if (awaitsAuthor(finding)) {
      return isAuthor
        ? {
            ...common,
            isYours: true,
            title: `Fix or decline ${what}`,
            commands: [commands.deliver, commands.decline(id)],
          }
        : { ...common, isYours: false, title: `The author must fix or decline ${what}`, commands: [] };
    }
    return seat && !isAuthor && mayClose(seatActor({ login: "" }, [seat], "declared"), finding)
      ? { ...common, isYours: true, title: `Close it if the new commits fix ${what}`, commands: [commands.close(id)] }
      : { ...common, isYours: false, title: `A reviewer must check the new commits against ${what}`, commands: [] };
  });
}

export function seatWord(seat: Seat | null): string {
  return seat ? shellWord(seat.name) : "<your seat>";
}
