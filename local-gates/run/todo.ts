import { attempt, Failure } from "../../core/base/failure.js";
import { readCheckoutState } from "../../core/local/todo/checkout-state.js";
import { commitTasks, failedGateTasks, localMarkerTasks } from "../../core/local/todo/local-tasks.js";
import { describeTodo, sortTasks, type Task } from "../../core/local/todo/rules/task.js";
import { requireSeat, type Seat } from "../../core/policy/team.js";
import type { TodoReport } from "../../schema/generated/reports/todo.js";
import type { Outcome } from "../cli/command.js";
import { placeOf } from "../place.js";
import { openProject } from "../project.js";
import { committerOf, withFormerSeats } from "../signature-policy.js";
import { askGitHub, requireGitHub } from "../todo-on-github.js";

interface Flags {
  as?: string;
  base?: string;
  repo?: string;
  offline?: boolean;
}

export async function todo(flags: Flags): Promise<Outcome> {
  // Started together, so that their git processes run side by side.
  const opening = Promise.all([openProject(), attempt(() => readCheckoutState(process.cwd()))]);
  const connecting = requireGitHub(flags);
  // It is awaited below. Until then, a rejection with no handler would end the process.
  connecting.catch(() => {});
  const [project, checkout] = await opening;
  // Thrown only now, so that outside a repository the project's clearer error is the one shown.
  if (checkout instanceof Failure) throw checkout;
  const { root, policy } = project;
  const { notes } = placeOf(project);
  const { branch } = checkout;
  const seatName = committerOf(flags.as).seat;
  const seat = seatName ? requireSeat(policy.team, seatName, "set --as or TEAMGATE_SEAT to") : null;

  const unchecked: string[] = [];
  const tried = async <T>(what: string, work: () => Promise<T>): Promise<T | null> => {
    const result = await attempt(work);
    if (!(result instanceof Failure)) return result;
    unchecked.push(`${what}: ${result.message}${result.repair ? `; ${result.repair}` : ""}`);
    return null;
  };
  const [hosted, commits, ...others] = await Promise.all([
    tried("the pull request and the red markers on GitHub", async () => {
      await connecting;
      return askGitHub(flags, root, checkout, seat);
    }),
    tried("the commits", async () =>
      commitTasks(root, checkout, await withFormerSeats(policy, project), seat, flags.base),
    ),
    tried("the last gate", () => failedGateTasks(root, notes, checkout)),
    tried("the red markers on this machine", () => localMarkerTasks(notes, branch, seat)),
    tried("the round", async () => ((await notes.list("rounds")).length > 0 ? askRound(seat, branch) : [])),
  ]);
  const tasks = [
    // A reviewer who signed the author's commits would become an author.
    ...(commits ?? []).map((task) => (hosted?.isAuthor === false ? { ...task, isYours: false, commands: [] } : task)),
    ...others.flatMap((some) => some ?? []),
    ...(hosted?.tasks ?? []),
  ];
  const json: TodoReport = {
    schema: { name: "teamgate.todo", version: 1 },
    branch,
    seat: seat?.name ?? null,
    pull: hosted?.pull ?? null,
    ...sortTasks(tasks),
    unchecked: unchecked.sort(),
  };
  return { exit: json.yours.length > 0 ? "pending" : "clear", text: describeTodo(json), json };
}

/** Imported on demand, because most repositories have no rounds. */
async function askRound(seat: Seat | null, branch: string | null): Promise<Task[]> {
  const [{ withRound }, { roundTasks }] = await Promise.all([
    import("../round.js"),
    import("../../core/local/todo/round-tasks.js"),
  ]);
  return withRound((host) => roundTasks(host, seat, branch));
}
