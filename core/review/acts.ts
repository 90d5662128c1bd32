import type { ReviewCommand } from "../commands/table.js";
import { Refusal } from "../commands/words.js";
import type { Change, Claim, LedgerEvent, Stamp } from "../ledger/events.js";
import type { ThreadRecord } from "../ledger/thread-record.js";
import { identityOf } from "../team/actor.js";
import { isAuthor } from "./authors.js";
import { type Finding, findingsOf, mayAccept, mayClose, type Standing } from "./findings.js";

const MAX_FINDINGS = 2000;

export interface Scene extends Standing {
  record: ThreadRecord;
  /** The current change. */
  change: Change;
  /** The change at the commit that the command names, or the current one. */
  named: Change;
}

/** The events that a seat's or a person's command amounts to. Throws `Refusal`. */
export function reviewEvents(command: ReviewCommand, stamp: Stamp, scene: Scene): LedgerEvent[] {
  const { findings } = findingsOf(scene.record, scene);
  const { change, named } = scene;
  switch (command.name) {
    case "finding":
      return raised([command.claim], findings, stamp, change);
    case "review": {
      // A push cannot outrun a reviewer: what blocked an earlier head is recorded against this one.
      const claims = command.claims.filter(
        ({ severity }) => severity === "blocking" || scene.isCurrent(named, "reviewed"),
      );
      const on = { ...stamp, commit: named.head };
      return [{ ...on, type: "review.recorded", change: named }, ...raised(claims, findings, on, change)];
    }
    default: {
      const ids = targetsOf(command, findings, stamp, scene).map(({ id }) => id);
      const type = (
        {
          close: "finding.closed",
          reopen: "finding.reopened",
          accept: "finding.accepted",
          decline: "finding.declined",
        } as const
      )[command.name];
      return [{ ...stamp, type, findings: ids, reason: command.reason, change }];
    }
  }
}

export function nextFindingNumber(ids: readonly string[]): number {
  return Math.max(0, ...ids.map((id) => Number(id.slice(1)))) + 1;
}

/** A finder who repeats a finding that is still open adds nothing, so a re-run makes no copies. */
function raised(claims: readonly Claim[], findings: readonly Finding[], stamp: Stamp, change: Change): LedgerEvent[] {
  const keyOf = ({ severity, title, body, path, line, direction, baseline }: Claim, finder: string): string =>
    JSON.stringify([finder, severity, title, body, path, line, direction, baseline]);
  const open = new Set(
    findings.filter(({ closure }) => !closure).map((finding) => keyOf(finding, identityOf(finding.finder))),
  );
  const fresh = claims.filter((claim) => !open.has(keyOf(claim, identityOf(stamp.actor))));
  if (findings.length + fresh.length > MAX_FINDINGS)
    throw new Refusal(`a pull request can have at most ${MAX_FINDINGS} findings`);
  const first = nextFindingNumber(findings.map(({ id }) => id));
  return fresh.map((claim, index) => ({
    ...stamp,
    type: "finding.raised",
    finding: `F${first + index}`,
    claim,
    change,
  }));
}

type Act = Extract<ReviewCommand, { findings: unknown }>;

function targetsOf(command: Act, findings: readonly Finding[], { actor }: Stamp, scene: Scene): Finding[] {
  if (!scene.isCurrent(scene.named, "whole"))
    throw new Refusal(`that commit is not the current change; the head is ${scene.change.head}`);
  const isCloser = ({ finder }: Finding): boolean => mayClose(actor, finder, scene.authors);
  const closers = isAuthor(actor, scene.authors)
    ? "an author cannot; revise it, or decline it so that an owner decides"
    : "only an owner, its finder, or a seat of a lab that wrote none of the change can";

  if (command.findings === "all") {
    const open = findings.filter(({ closure }) => !closure);
    if (open.length === 0) throw new Refusal("no finding is open");
    if (!open.some(isCloser)) throw new Refusal(`to close a finding: ${closers}`);
    return open.filter(isCloser);
  }
  return command.findings.map((id) => {
    const finding = findings.find((known) => known.id === id);
    if (!finding) throw new Refusal(`there is no finding ${id} on this pull request`);
    const refuse = (why: string): Refusal => new Refusal(`to ${command.name} ${id}: ${why}`);
    const asAcceptor = command.name === "accept" || (command.name === "reopen" && finding.acceptance !== null);
    if (asAcceptor) {
      if (!mayAccept(actor, scene))
        throw refuse("only an owner can, or a seat under accept-with-finding that is not an author");
    } else if (command.name === "decline") {
      if (!isAuthor(actor, scene.authors)) throw refuse("only an author can");
    } else if (!isCloser(finding)) throw refuse(closers);
    if (finding.closure && (command.name === "accept" || command.name === "decline")) throw refuse("it is closed");
    return finding;
  });
}
