import { type Seat, seatNamed } from "../../policy/team.js";
import { roundIfOpen } from "../rounds/record.js";
import { roundFindings } from "../rounds/review.js";
import type { RoundHost } from "../rounds/round-host.js";
import { heldBy, itemsOf, type Round } from "../rounds/rules/round.js";
import { findingTasks, isAuthorSeat, seatWord } from "./rules/finding-tasks.js";
import type { Task } from "./rules/task.js";

/** With no seat set, the seat is the one whose branch is checked out. A seat outside the round has no tasks in it. */
export async function roundTasks(host: RoundHost, asking: Seat | null, branch: string | null): Promise<Task[]> {
  const round = await roundIfOpen(host);
  const member = [...(round?.seats.values() ?? [])].find((known) =>
    asking ? known.name === asking.name : branch !== null && known.branch === branch,
  );
  const seat = member && seatNamed(host.rules.team, member.name);
  if (!round || !seat) return [];
  const { findings, authors } = await roundFindings(host, round);
  const answer =
    (action: string) =>
    (id: string): string =>
      `teamgate round finding ${action} ${id} --as ${seatWord(seat)} --reason <why>`;
  const commands = { deliver: "git commit", decline: answer("decline"), close: answer("close") };
  return [
    ...itemTasks(round, seat),
    ...findingTasks(findings, { seat, isAuthor: isAuthorSeat(seat, authors) }, commands),
  ];
}

function itemTasks(round: Round, seat: Seat): Task[] {
  const held = heldBy(round, seat.name);
  const item = held ?? itemsOf(round, seat.name, "dispatched")[0];
  if (!item) return [];
  const which = `item ${item.id} of round ${round.start.round}`;
  const title = !held
    ? `Take ${which}`
    : item.returned
      ? `Repair ${which}, which the integrator rejected, and commit`
      : `Finish ${which}, and commit`;
  const details = [item.text, item.returned?.why].flatMap((text) => text || []);
  return [{ kind: "round-item", isYours: true, title, details, commands: [`teamgate next --seat ${seatWord(seat)}`] }];
}
