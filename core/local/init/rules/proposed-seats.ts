import { uniqueBy } from "../../../base/lists.js";
import { AGENTS, type Agent, labOfModel } from "../../../policy/agents.js";
import { linesOf } from "../../../policy/lines.js";
import { marksOf } from "../../../policy/marks.js";
import { namesModel } from "../../../policy/model-names.js";
import { signerOf } from "../../../policy/template.js";
import type { Commit } from "../../../ports/commit.js";

/** An entry of the team file's `seats`. */
export interface ProposedSeat {
  name: string;
  role: string;
  model: string;
  version: string;
  display?: string;
  vendor?: string;
  cli?: string;
  leads?: true;
}

interface SeenSeat {
  display: string;
  role: string;
  lab: string | null;
  /** Set if the seat came from an agent's mark, such as a co-author line. */
  agent?: Agent;
}

const MAX_SEATS = 100;
/** Plain names only, so that a quoted template or a link never becomes a seat. */
const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{N} ._()/+-]{0,60}`;
const SIGNATURE = new RegExp(String.raw`^(?:Agent:|\*\*Agent:\*\*) (${NAME}) · (${NAME})$`, "u");
const VERSIONED = new RegExp(String.raw`^(?=.*\d)${NAME}$`, "u");

/** A seat for each signature, then for each model that only a mark names, then for each agent still without one. */
export function proposedSeats(commits: readonly Commit[]): ProposedSeat[] {
  const found = distinct(commits.flatMap(({ message }) => signaturesIn(message)));
  const marks = commits.flatMap(marksOf);
  const models = marks
    .map(({ agent, name, maker }) => ({
      display: name.replace(/\(\d+[km]\b.*/i, "").trim(),
      role: "implementer",
      lab: maker ?? agent.vendor,
      agent,
    }))
    .filter(({ display }) => VERSIONED.test(display));
  for (const one of distinct(models))
    if (!found.some((known) => namesModel(signerOf(entryOf(known)), one.display))) found.push(one);
  for (const agent of AGENTS) {
    const isSeen = marks.some((mark) => mark.agent === agent);
    const hasSeat = found.some((known) => (known.agent ? known.agent === agent : known.lab === agent.vendor));
    if (isSeen && !hasSeat) found.push({ display: agent.name, role: "implementer", lab: agent.vendor, agent });
  }
  return named(found);
}

/** Any line counts, not only a trailer: a squash leaves signatures in the message's middle. */
function signaturesIn(message: string): SeenSeat[] {
  return linesOf(message).flatMap((line) => {
    const [, display, role] = SIGNATURE.exec(line) ?? [];
    return display && role ? [{ display, role, lab: labOfModel(display) }] : [];
  });
}

function distinct(seen: readonly SeenSeat[]): SeenSeat[] {
  return uniqueBy(seen, ({ display, role }) => `${display} · ${role}`).slice(0, MAX_SEATS);
}

function entryOf({ display, role, lab, agent }: SeenSeat): Omit<ProposedSeat, "name"> {
  const [, model = display, version = "unknown"] = /^(.*?\S)[ -](v?\d.*)$/i.exec(display) ?? [];
  return {
    role,
    model,
    version,
    ...(display !== `${model} ${version}` && { display }),
    ...(lab && { vendor: lab }),
    ...(agent && { cli: agent.name.toLowerCase() }),
  };
}

function named(seen: readonly SeenSeat[]): ProposedSeat[] {
  const leads = seen.filter(({ role }) => /^(lead|coordinator)$/i.test(role));
  const taken = new Set<string>();
  return seen.map((one) => {
    const words = `${one.display} ${one.role === "implementer" ? "" : one.role}`.toLowerCase();
    const stem = (words.match(/[\p{L}\p{N}.]+/gu) ?? []).join("-");
    let name = stem;
    for (let index = 2; taken.has(name); index += 1) name = `${stem}-${index}`;
    taken.add(name);
    return { name, ...entryOf(one), ...(one === leads[0] && { leads: true }) };
  });
}
