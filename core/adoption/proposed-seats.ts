import { agentCoauthors, labOfAddress } from "../signatures/agent-coauthors.js";
import type { Commit } from "../signatures/check.js";
import { linesOf } from "../signatures/lines.js";
import { namesModel } from "../team/names-model.js";
import { signerOf } from "../team/template.js";

/** An entry of the team file's `seats`. */
export interface ProposedSeat {
  name: string;
  role: string;
  model: string;
  version: string;
  display?: string;
  vendor?: string;
  leads?: true;
}

interface Sighting {
  display: string;
  role: string;
  lab: string | null;
}

const MAX_SEATS = 100;
/** Plain names only, so that a quoted template or a link never becomes a seat. */
const NAME = String.raw`[\p{L}\p{N}][\p{L}\p{N} ._()/+-]{0,60}`;
const SIGNATURE = new RegExp(String.raw`^(?:Agent:|\*\*Agent:\*\*) (${NAME}) · (${NAME})$`, "u");
const VERSIONED = new RegExp(String.raw`^(?=.*\d)${NAME}$`, "u");

/** `tool` names the seat of a lab whose commits give no model. */
const LABS: readonly { lab: string; tool?: string; models?: RegExp }[] = [
  { lab: "anthropic", tool: "Claude", models: /\b(claude|opus|sonnet|haiku)\b/i },
  { lab: "openai", tool: "Codex", models: /\b(gpt|codex\b|o\d\b)/i },
  { lab: "google", tool: "Jules", models: /\b(gemini|gemma)\b/i },
  { lab: "xai", models: /\bgrok/i },
  { lab: "deepseek", models: /\bdeepseek/i },
  { lab: "mistral", models: /\b(mistral|codestral|devstral)/i },
  { lab: "moonshot", models: /\bkimi/i },
  { lab: "alibaba", models: /\bqwen/i },
  { lab: "zhipu", models: /\bglm\b/i },
  { lab: "meta", models: /\bllama/i },
  { lab: "cursor", tool: "Cursor" },
  { lab: "github", tool: "Copilot" },
  { lab: "cognition", tool: "Devin" },
  { lab: "amp", tool: "Amp" },
  { lab: "opencode", tool: "OpenCode" },
];

/** A seat for each signature, then for each co-author that no signature names, then for each lab still without one. */
export function proposedSeats(commits: readonly Commit[]): ProposedSeat[] {
  const signed = distinct(commits.flatMap(({ message }) => signaturesIn(message)));
  const helpers = commits.flatMap(({ message, authorEmail }) => [
    ...agentCoauthors(message),
    { name: "", lab: labOfAddress(authorEmail) },
  ]);
  const found = signed.slice(0, MAX_SEATS);
  const coauthors = helpers
    .map(({ name, lab }) => ({ display: name.replace(/\(\d+[km]\b.*/i, "").trim(), role: "implementer", lab }))
    .filter(({ display }) => VERSIONED.test(display));
  for (const one of distinct(coauthors).slice(0, MAX_SEATS)) {
    const isKnown = found.some((known) => namesModel(signerOf(entryOf(known)), one.display));
    if (!isKnown) found.push({ ...one, lab: labOfModel(one.display) ?? one.lab });
  }
  for (const { lab, tool } of LABS) {
    const isSeen = helpers.some((helper) => helper.lab === lab);
    if (tool && isSeen && !found.some((known) => known.lab === lab))
      found.push({ display: tool, role: "implementer", lab });
  }
  return named(found);
}

/** Any line counts, not only a trailer: a squash leaves signatures in the message's middle. */
function signaturesIn(message: string): Sighting[] {
  return linesOf(message).flatMap((line) => {
    const [, display, role] = SIGNATURE.exec(line) ?? [];
    return display && role ? [{ display, role, lab: labOfModel(display) }] : [];
  });
}

function labOfModel(display: string): string | null {
  return LABS.find(({ models }) => models?.test(display))?.lab ?? null;
}

function distinct(sightings: readonly Sighting[]): Sighting[] {
  return [...new Map(sightings.map((one) => [`${one.display} · ${one.role}`, one])).values()];
}

function entryOf({ display, role, lab }: Sighting): Omit<ProposedSeat, "name"> {
  const [, model = display, version = "unknown"] = /^(.*?\S)[ -](v?\d.*)$/i.exec(display) ?? [];
  return { role, model, version, ...(display !== `${model} ${version}` && { display }), ...(lab && { vendor: lab }) };
}

function named(sightings: readonly Sighting[]): ProposedSeat[] {
  const leads = sightings.filter(({ role }) => /^(lead|coordinator)$/i.test(role));
  const taken = new Set<string>();
  return sightings.map((one) => {
    const words = `${one.display} ${one.role === "implementer" ? "" : one.role}`.toLowerCase();
    const stem = (words.match(/[\p{L}\p{N}.]+/gu) ?? []).join("-");
    let name = stem;
    for (let index = 2; taken.has(name); index += 1) name = `${stem}-${index}`;
    taken.add(name);
    return { name, ...entryOf(one), ...(one === leads[0] && { leads: true }) };
  });
}
