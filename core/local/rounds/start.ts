import { resolve } from "node:path";
import { Failure } from "../../base/failure.js";
import { unique } from "../../base/lists.js";
import { redactor } from "../../policy/redact.js";
import { branchOf, trunkOf } from "../checks/branches.js";
import { runShown } from "../checks/local-context.js";
import { withLock } from "../checks/slots.js";
import { linkModules } from "../system/node-modules.js";
import { record, recordNumbers, startTiming, tick, transact } from "./record.js";
import { type RoundHost, tipOfBranch } from "./round-host.js";
import { chooseSeats, type SeatOptions, slugOf } from "./rules/choose-seats.js";
import type { Member } from "./rules/record.js";
import { requireOpen } from "./rules/round.js";

const RESERVED = /^(main|teamgate|teamgate\/(ledger|round-\d+)(\/.*)?)$/i;

export interface StartOptions extends SeatOptions {
  branch: string;
  items?: readonly string[];
}

/** Writes the record last, so that an interrupted start can be run again. */
export function startRound(host: RoundHost, options: StartOptions): Promise<void> {
  const { seats, builders, integrator, lead } = chooseSeats(host.rules.team, options);
  return withLock(host, "round-start", async () => {
    const timing = startTiming("start");
    const { latest: last } = await tick(host);
    if (last && !last.closed) {
      const repair = "run teamgate round close, or give it up with teamgate round close --abandon <reason>";
      throw new Failure("already-open", `round ${last.start.round} is still open, on ${last.start.branch}`, repair);
    }
    const round = ((await recordNumbers(host))[0] ?? 0) + 1;
    const branch = branchOf(options.branch, "").name;
    const commit = await integrationTip(host, branch);
    const members: Member[] = [];
    for (const name of seats) members.push(await memberOf(host, { round, commit }, name, builders.includes(name)));
    const mode = host.settings.policies["development-mode"];
    const start = { round, mode, branch, commit, integrator, lead, seats: members, items: unique(options.items ?? []) };
    await record(host, { type: "round.started", ...start }, timing(branch));
  });
}

export function addItem(host: RoundHost, id: string, { text, role }: { text?: string; role?: string }): Promise<void> {
  return transact(host, (journal) => {
    const { start, items, seats, frozen } = requireOpen(journal.round);
    const round = `round ${start.round}`;
    if (frozen) throw new Failure("frozen", `${round} is being closed`, "run teamgate round reopen to add more items");
    if (items.has(id)) throw new Failure("item", `${round} already has item ${id}`, "give it another id");
    const takers = host.rules.team.seats.filter(({ name }) => seats.has(name) || host.settings.policies["borrow-seat"]);
    const roles = unique(takers.map((seat) => seat.role));
    const known = role === undefined ? null : roles.find((its) => its.toLowerCase() === role.toLowerCase());
    if (known === undefined)
      throw new Failure("item", `no seat of ${round} has the role "${role}"`, `use one of: ${roles.join(", ")}`);
    journal.add({ type: "item.added", id, text: text ? redactor(host.rules.patterns)(text) : null, role: known });
  });
}

export async function memberOf(
  host: RoundHost,
  from: { round: number; commit: string },
  name: string,
  builds: boolean,
): Promise<Member> {
  if (!builds) return { name, branch: null, worktree: null };
  const place = `round-${from.round}/${slugOf(name)}`;
  // Not in the notes folder, because test runners skip every path that contains `.git`.
  const path = resolve(host.home, host.settings.round.worktrees ?? `${host.home}.worktrees`, place);
  const branch = `teamgate/${place}`;
  const worktree = await host.git.addWorktree(path, branch, from.commit);
  await installIn(host, worktree);
  return { name, branch, worktree };
}

/** A failed install is only a warning, because fixing it may be one of the round's items. */
async function installIn(host: RoundHost, worktree: string): Promise<void> {
  const { settings, home, say } = host;
  const { install } = settings.gates;
  if (!install) return linkModules(home, worktree);
  const { code } = await runShown(host, install, worktree);
  if (code !== 0) say(`warning: gates.install exited with ${code} in ${worktree}; run it there again: ${install}`);
}

/** Creates the integration branch, or fast-forwards it if it has no commits of its own. Returns its head. */
async function integrationTip(host: RoundHost, branch: string): Promise<string> {
  const { worktree, git } = host;
  const trunk = await trunkOf(worktree);
  if (!trunk)
    throw new Failure("branch", "this repository has no default branch", "run git fetch origin, or commit to main");
  if (branch === trunk.name || RESERVED.test(branch) || !(await git.isBranchName(branch))) {
    const repair = `give --branch a valid name such as next-release, which is not ${trunk.name} or one of Teamgate's own branches`;
    throw new Failure("branch", `"${branch}" cannot be a round's branch`, repair);
  }
  const existing = await tipOfBranch(host, branch);
  let commit = existing;
  for (const ref of [`refs/remotes/origin/${branch}`, `refs/heads/${trunk.name}`, trunk.commit]) {
    const later = await worktree.resolve(ref);
    if (later && (!commit || (await worktree.isAncestor(commit, later)))) commit = later;
  }
  commit ??= trunk.commit;
  if (!existing) await git.createBranch(branch, commit);
  else if (commit !== existing) await git.advance(branch, existing, commit);
  return commit;
}
