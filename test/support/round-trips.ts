import { setTimeout as sleep } from "node:timers/promises";

/**
 * Holds every call to the fake until the App, which must run in this process, has sent all that it can, and then
 * answers them together. Returns the calls of each such round up to the one after which `isDone` holds. The wait is
 * counted in turns of the event loop as well as in time, so a busy machine does not change the rounds.
 */
export async function roundTrips(github, app, isDone, quietTurns = 20) {
  const { faults } = github;
  const [rounds, held] = [[], []];
  faults.wait = (call, after) => after || new Promise((release) => held.push({ call, release }));
  const quiet = async () => {
    for (let turns = 0, seen = held.length; turns < quietTurns; seen = held.length) {
      await sleep(5);
      turns = held.length === seen ? turns + 1 : 0;
    }
  };
  const handled = app.handle(github.outbox.take());
  for (let empty = 0; empty < 50; ) {
    await quiet();
    if (isDone()) break;
    empty += held.length === 0 ? 1 : 0;
    if (held.length > 0) rounds.push(held.map(({ call }) => `${call.method} ${call.path}`));
    for (const { release } of held.splice(0)) release();
  }
  const ended = isDone();
  delete faults.wait;
  for (const { release } of held) release();
  await handled;
  if (!ended) throw new Error(`The result never came:\n${rounds.join("\n")}`);
  return rounds;
}
