import type { PullSigned } from "../../../schema/generated/ledger-event.js";
import type { Authors } from "./authors.js";

/** Whoever commented `/teamgate sign` stays an author, even after the commits that it covered are rewritten. */
export function authorsBySigning({ actor, commits }: PullSigned): Authors {
  const labs = actor.as === "seat" ? [actor.lab] : [];
  return {
    seats: new Set(actor.seats),
    labs: new Set(labs),
    people: new Set(actor.as === "person" ? [actor.login] : []),
    commitLabs: commits.length > 0 && labs.length > 0 ? [labs] : [],
  };
}

export function joinAuthors(own: Authors, more: readonly Authors[]): Authors {
  const all = [own, ...more];
  const commitLabs = all.flatMap((authors) => authors.commitLabs);
  return {
    ...own,
    seats: new Set(all.flatMap(({ seats }) => [...seats])),
    labs: new Set(all.flatMap(({ labs }) => [...labs])),
    people: new Set(all.flatMap(({ people }) => [...people])),
    commitLabs: [...new Map(commitLabs.map((labs) => [JSON.stringify(labs), labs])).values()],
  };
}
