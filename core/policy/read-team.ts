import { distance } from "fastest-levenshtein";
import * as format from "../../schema/generated/team.js";
import { dig, isRecord } from "../base/documents/conform.js";
import { MAX_PROBLEMS, type Problem, type Reading, readDocument } from "../base/documents/read-document.js";
import { messageOf } from "../base/failure.js";
import { MAX_POLICY_KIB } from "./policy.js";
import { NO_TEAM, type Seat, type Team } from "./team.js";
import { signerOf, templateFaults } from "./template.js";

type TeamFile = format.TeamFile;

export type TeamReading =
  | { kind: "read"; team: Team }
  /**
   * `onlyPatterns`: the only problem is an invalid regular expression, which has its own exit id. `forbidden`: the
   * patterns that are valid, so that their matches can still be redacted.
   */
  | { kind: "invalid"; problems: Problem[]; onlyPatterns: boolean; forbidden: string[] };

export function readTeam(file: string, text: string): TeamReading {
  const reading = readDocument(file, text, format, MAX_POLICY_KIB);
  const { problems: patterns, forbidden } = readPatterns(reading);
  const others = [...reading.problems, ...formProblems(reading), ...seatProblems(reading)];
  if (reading.value && patterns.length + others.length === 0)
    return { kind: "read", team: teamOf(reading.value, reading) };
  return { kind: "invalid", problems: [...others, ...patterns], onlyPatterns: others.length === 0, forbidden };
}

/** Other tools use `.github/policy.yaml` too. This tests the raw text, so that ours is recognised even if invalid. */
export function isCheckPolicy(text: string): boolean {
  return /\bkind["']?[ \t]*:\s*["']?check-policy\b/i.test(text);
}

function teamOf(file: TeamFile, { problemAt }: Reading<TeamFile>): Team {
  const { signature = {}, ...identity } = file.identity ?? {};
  const { exempt = ["merge"], ...commits } = signature.commits ?? {};
  const forbiddenPublic = [...(identity.forbidden_public ?? []), ...(identity.forbiddenPublic ?? [])];
  return {
    seats: seatsOf(file),
    commits: { ...NO_TEAM.commits, template: signature.template ?? NO_TEAM.commits.template, ...commits },
    pullRequests: { ...NO_TEAM.pullRequests, ...signature.pullRequests, ...signature.pull_requests },
    exemptMerges: exempt?.includes("merge") ?? false,
    humans: new Set(identity.humans?.map((address) => address.trim().toLowerCase())),
    since: identity.since ?? null,
    forbidden: identity.forbidden ?? [],
    forbiddenPublic,
    isPublic: file.visibility ? file.visibility === "public" : forbiddenPublic.length > 0,
    notes: notesOf(file, problemAt),
  };
}

/** Unknown top-level keys are allowed, as TeamCLI has its own. Warn of one that looks like a misplaced rule. */
function notesOf(file: TeamFile, problemAt: Reading<TeamFile>["problemAt"]): string[] {
  const note = (key: string, text: string): string => `line ${problemAt([key], "").line}: \`${key}:\` ${text}`;
  const looksLikeRule = (key: string): boolean =>
    /^forbidden(_?public)?$/i.test(key) || (key !== "identity" && distance(key.toLowerCase(), "identity") <= 1);
  const ignored = Object.keys(file).filter(looksLikeRule).slice(0, MAX_PROBLEMS);
  return [
    ...(file.coordinator
      ? [note("coordinator", "still works, but is an older form; put `leads: true` on the lead's seat instead")]
      : []),
    ...ignored.map((key) => note(key, "is ignored here; put the rules under `identity:`")),
  ];
}

function seatsOf(file: TeamFile): Seat[] {
  const lead = (file.seats?.find((seat) => seat.leads)?.name ?? file.coordinator)?.toLowerCase();
  const seats = (file.seats ?? []).flatMap((entry) =>
    Array.from({ length: entry.count ?? 1 }, (_, index): Seat => {
      const name = index === 0 ? entry.name : `${entry.name}-${index + 1}`;
      const cli = dig(entry, "cli");
      return { ...signerOf(entry), name, leads: name.toLowerCase() === lead, ...(typeof cli === "string" && { cli }) };
    }),
  );
  const signers = (file.signers ?? []).map(signerOf);
  return [
    ...seats,
    ...signers.map((signer) => ({ ...signer, name: `${signer.display} · ${signer.role}`, leads: false })),
  ];
}

function readPatterns({ raw, problemAt }: Reading<TeamFile>): { problems: Problem[]; forbidden: string[] } {
  const problems: Problem[] = [];
  const forbidden: string[] = [];
  for (const key of ["forbidden", "forbidden_public", "forbiddenPublic"]) {
    for (const [index, source] of [dig(raw, "identity", key)].flat().entries()) {
      try {
        if (source && typeof source === "string" && problems.length < MAX_PROBLEMS)
          forbidden.push(new RegExp(source).source);
      } catch (error) {
        problems.push(problemAt(["identity", key, index], messageOf(error)));
      }
    }
  }
  return { problems, forbidden };
}

function formProblems({ raw, problemAt }: Reading<TeamFile>): Problem[] {
  const signature = dig(raw, "identity", "signature");
  const trailer = (dig(signature, "commits", "position") ?? "trailer") === "trailer";
  const faultsAt = (path: string[], asTrailer: boolean): Problem[] => {
    const template = dig(signature, ...path);
    const faults = typeof template === "string" ? templateFaults(template, asTrailer) : [];
    return faults.slice(0, MAX_PROBLEMS).map((fault) => problemAt(["identity", "signature", ...path], fault));
  };
  const twice = dig(signature, "pull_requests") && dig(signature, "pullRequests");
  const kind = dig(raw, "kind");
  const isPolicy = typeof kind === "string" && kind.toLowerCase() === "check-policy";
  const unversioned = isRecord(raw) && raw.format === undefined && !isPolicy;
  return [
    ...(unversioned ? [problemAt([], 'the file has no format; add the line "format: 1"')] : []),
    ...(twice
      ? [
          problemAt(
            ["identity", "signature", "pullRequests"],
            "pullRequests and pull_requests are the same key; remove one",
          ),
        ]
      : []),
    ...faultsAt(["template"], trailer && dig(signature, "commits", "template") === undefined),
    ...faultsAt(["commits", "template"], trailer),
    ...faultsAt(["pull_requests", "template"], false),
    ...faultsAt(["pullRequests", "template"], false),
  ];
}

function seatProblems({ value, problemAt }: Reading<TeamFile>): Problem[] {
  const problems: Problem[] = [];
  const names = new Set<string>();
  let hasLead = false;
  for (const [index, entry] of (value?.seats ?? []).entries()) {
    const own = seatsOf({ seats: [entry] }).map(({ name }) => name.toLowerCase());
    const taken = own.find((name) => names.has(name));
    if (taken) problems.push(problemAt(["seats", index], `two seats are named "${taken}"; rename one`));
    if (entry.leads && hasLead)
      problems.push(
        problemAt(["seats", index, "leads"], 'only one seat can lead; remove "leads: true" from the others'),
      );
    if (problems.length >= MAX_PROBLEMS) break;
    for (const name of own) names.add(name);
    hasLead ||= entry.leads === true;
  }
  return problems;
}
