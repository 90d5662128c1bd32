import fc from "fast-check";
import { expect, it } from "vitest";
import { applyTimers, finishHeld, release, takeNext } from "../../../../core/local/rounds/rules/dispatch.js";
import { Journal } from "../../../../core/local/rounds/rules/journal.js";
import { limitsOf } from "../../../../core/local/rounds/rules/limits.js";
import { stateOf } from "../../../../core/local/rounds/rules/liveness.js";
import { settingsOf } from "../../../../core/policy/settings.js";

const LIMITS = limitsOf(settingsOf({}));

/** A round under the default settings. Each act is one command, at a minute of the round. */
function playing(items, names = ["a", "b"]) {
  const events = [];
  const at = (minute, act = () => {}) => {
    const journal = new Journal(events, minute * 60_000, { limits: LIMITS, notifies: false, roles: new Map() });
    const result = act(journal, journal.latest);
    applyTimers(journal);
    events.push(...journal.added);
    return result;
  };
  const seats = names.map((name) => ({ name, branch: name, worktree: name }));
  const start = { round: 1, mode: "local-fast", branch: "r", commit: "0", integrator: "lead", lead: "lead" };
  at(0, (journal) => journal.add({ type: "round.started", ...start, seats, items }));
  return {
    at,
    events,
    next: (minute, name, commit = "0") =>
      at(minute, (journal, round) => takeNext(journal, round.seats.get(name), commit)?.id ?? null),
    done: (minute, name) => at(minute, (journal) => finishHeld(journal, name, "0")),
    release: (minute, name) => at(minute, (journal) => release(journal, name)),
    say: (minute, seat, state) => at(minute, (journal) => journal.add({ type: "seat.reported", seat, state })),
    state: (minute, name) => at(minute, ({ now }, round) => stateOf(round.seats.get(name), now, LIMITS)),
    moves: () => events.flatMap(({ type, item, seat }) => (item ? `${type.slice(5)} ${item} ${seat}` : [])),
    told: (kind) =>
      events.filter((event) => event.kind === kind).map(({ to, at }) => `${to} ${Date.parse(at) / 60_000}`),
  };
}

it("sends a dispatch once more, then to another seat, and assigns only on an answer", () => {
  const { at, next, moves } = playing(["1"]);
  expect(next(1, "b")).toBeNull();
  for (const minute of [1.9, 2, 3.9, 4]) at(minute);
  expect([next(5, "a"), next(5, "b")]).toEqual([null, "1"]);
  expect(moves()).toEqual(["dispatched 1 a", "dispatched 1 a", "missed 1 a", "dispatched 1 b", "assigned 1 b"]);
});

it("offers nothing more to a seat that missed one, until it speaks", () => {
  const { at, say, moves } = playing(["1", "2"], ["a"]);
  for (const minute of [2, 4, 4.5]) at(minute);
  expect(moves().at(-1)).toBe("missed 1 a");
  say(4.6, "a", "idle");
  expect(moves().at(-1)).toBe("dispatched 2 a");
});

it("finishes an item at the next call only if the seat has committed since", () => {
  const { next, moves } = playing(["1", "2"], ["a"]);
  expect([next(0, "a"), next(1, "a")]).toEqual(["1", "2"]);
  expect(moves()).not.toContain("done 1 a");
  expect(next(2, "a", "new")).toBeNull();
  expect(moves().slice(-2)).toEqual(["done 1 a", "done 2 a"]);
});

it("says only once that a seat has nothing to take", () => {
  const { next, told } = playing([], ["a"]);
  for (const minute of [2, 3, 9]) next(minute, "a");
  expect(told("nothing-to-take")).toEqual(["seat 2"]);
});

it("hands out nothing while frozen", () => {
  const { at, next } = playing(["1"]);
  at(1, (journal) => journal.add({ type: "round.frozen", commit: "1", base: "0" }));
  expect(next(1, "a")).toBeNull();
  at(2, (journal) => journal.add({ type: "round.reopened" }));
  expect(next(2, "a")).toBe("1");
});

it("shows a seat that stops reporting as unknown, then as blind", () => {
  const { next, state } = playing(["1"], ["a"]);
  next(1, "a");
  const states = [5.9, 6, 10.9, 11].map((minute) => state(minute, "a"));
  expect(states).toEqual(["working", "unknown", "unknown", "blind"]);
});

it("tells the lead and the owner once for each period of silence", () => {
  const { say, next, told, at } = playing(["1"], ["a"]);
  next(1, "a");
  for (let minute = 11; minute < 40; minute += 1) at(minute);
  expect([told("blind"), told("idle")]).toEqual([["lead 11"], ["lead 16", "owner 26"]]);
  say(40, "a", "working");
  say(41, "a", "blocked");
  for (let minute = 42; minute < 50; minute += 1) at(minute);
  expect(told("idle").slice(2)).toEqual(["lead 46"]);
});

it("gives a silent seat's item to an idle seat, and tells the lead", () => {
  const { next, at, moves, told } = playing(["1"]);
  expect([next(0, "a"), next(0, "b"), next(9.9, "b")]).toEqual(["1", null, null]);
  at(10);
  expect([next(11, "b"), next(11, "a"), told("blind")]).toEqual(["1", null, ["lead 10"]]);
  expect(moves().slice(2)).toEqual(["reclaimed 1 a", "dispatched 1 b", "assigned 1 b"]);
});

it("leaves a silent seat its item until another asks for work", () => {
  const { next, say, moves } = playing(["1", "2"]);
  expect([next(0, "a"), next(0, "b")]).toEqual(["1", "2"]);
  for (const minute of [8, 16]) say(minute, "b", "working");
  expect(moves()).not.toContain("reclaimed 1 a");
  expect(next(17, "b", "new")).toBe("1");
});

it("does not call the lead blind, nor a seat with no work", () => {
  const { next, at, told } = playing(["1"], ["lead", "a"]);
  expect(next(0, "lead")).toBe("1");
  at(30);
  expect(told("blind")).toEqual([]);
});

it("gives a builder that has long been idle the time to answer for rejected work", () => {
  const { next, at, moves } = playing(["1"]);
  expect([next(0, "a"), next(1, "a", "bad")]).toEqual(["1", null]);
  at(30, (journal) => journal.add({ type: "item.returned", item: "1", seat: "a", commit: "bad", why: "conflict" }));
  at(39);
  expect(moves().at(-1)).toBe("returned 1 a");
  at(40);
  expect(moves().at(-1)).toBe("dispatched 1 b");
});

it("never has two seats hold one item, whatever they do and whenever", () => {
  const act = fc.tuple(fc.constantFrom("next", "done", "release", "state"), fc.constantFrom("a", "b", "c"), fc.nat(3));
  fc.assert(
    fc.property(fc.array(act, { maxLength: 25, size: "max" }), (acts) => {
      const play = playing(["1", "2", "3", "4"], ["a", "b", "c"]);
      const holders = new Map();
      let minute = 0;
      for (const [name, seat, wait] of acts) {
        minute += wait;
        const before = play.events.length;
        const item = play[name](minute, seat);
        for (const event of play.events.slice(before)) if (event.type === "item.reclaimed") holders.delete(event.item);
        if (name === "release" && item) holders.delete(item);
        if (name !== "next" || !item) continue;
        expect(holders.get(item)).toBeUndefined();
        holders.set(item, seat);
      }
    }),
    { seed: 1 },
  );
});
