import type { SettingsFile } from "../../schema/generated/settings.js";
import * as settingsFormat from "../../schema/generated/settings.js";
import { describeProblems, type Problem, readDocument } from "../base/documents/read-document.js";
import { Failure } from "../base/failure.js";
import { canHaveOwner } from "./commenter.js";
import { inherit } from "./inherit.js";
import { MAX_POLICY_KIB, type Policy, policyOf, SETTINGS_PATH, TEAM_PATHS } from "./policy.js";
import { isCheckPolicy, readTeam, type TeamReading } from "./read-team.js";
import { mistakesIn } from "./review-bots.js";
import { settingsOf } from "./settings.js";

export const MAX_EXTENDS = 5;

export interface PolicySource {
  /** A file of the repository, or null when there is none. */
  read(path: string): Promise<string | null>;
  /** A file on another repository's default branch, or null when it cannot be seen. */
  readElsewhere(repository: string, path: string): Promise<string | null>;
}

export interface PolicyFile {
  path: string;
  text: string;
}

export type LoadedPolicy =
  | { kind: "absent" }
  /** `forbidden` are the team file's patterns, as far as they could be read. */
  | { kind: "invalid"; problems: string[]; onlyPatterns: boolean; forbidden: string[] }
  /** `loosened` describes the settings that a stricter inherited policy overrides. */
  | { kind: "valid"; policy: Policy; loosened: string[] };

/** If `teamFile` is given, it is used instead of the repository's team file. */
export function loadPolicy(source: PolicySource, teamFile?: PolicyFile): Promise<LoadedPolicy> {
  return load(source, (repository) => readSharedTeam(source, repository), teamFile);
}

/** The policy of the repository's own files alone. `skipped` are the repositories that `extends` and `team` name. */
export async function loadOwnPolicy(read: PolicySource["read"]): Promise<{ loaded: LoadedPolicy; skipped: string[] }> {
  const skipped = new Set<string>();
  const skip = async <T>(repository: string, instead: T): Promise<T> => {
    skipped.add(repository);
    return instead;
  };
  const source: PolicySource = { read, readElsewhere: (repository) => skip(repository, "") };
  const loaded = await load(source, (repository) => skip(repository, null));
  return { loaded, skipped: [...skipped] };
}

async function load(
  source: PolicySource,
  sharedTeam: (repository: string) => Promise<TeamReading | "unreadable" | null>,
  teamFile?: PolicyFile,
): Promise<LoadedPolicy> {
  const [found, settingsText] = await Promise.all([teamFile ?? findTeamFile(source.read), source.read(SETTINGS_PATH)]);
  if (!found && settingsText === null) return { kind: "absent" };

  const { settings, problems, loosened } = await readSettings(source, SETTINGS_PATH, settingsText, []);
  const own = found && readTeam(found.path, found.text);
  const reading = own ?? (settings.team ? await sharedTeam(settings.team) : null);
  if (reading === "unreadable") {
    const all = [...describeProblems(problems), unreadableTeam(String(settings.team))];
    return { kind: "invalid", problems: all, onlyPatterns: false, forbidden: [] };
  }
  if (reading?.kind === "invalid") {
    const onlyPatterns = reading.onlyPatterns && problems.length === 0;
    return { ...reading, problems: describeProblems([...reading.problems, ...problems]), onlyPatterns };
  }
  const team = reading?.team ?? null;
  if (problems.length === 0)
    return { kind: "valid", policy: policyOf(team, settingsOf(settings)), loosened: describeProblems(loosened) };
  const forbidden = team ? [...team.forbidden, ...team.forbiddenPublic] : [];
  return { kind: "invalid", problems: describeProblems(problems), onlyPatterns: false, forbidden };
}

/** For a command that cannot work without rules. Absent files mean the defaults. */
export function usablePolicy(loaded: LoadedPolicy): Policy {
  if (loaded.kind === "invalid")
    throw new Failure("file-invalid", loaded.problems.join("\n"), "correct each line that is listed above");
  return loaded.kind === "valid" ? loaded.policy : policyOf(null, settingsOf({}));
}

async function readSharedTeam(source: PolicySource, repository: string): Promise<TeamReading | "unreadable"> {
  const found = await findTeamFile((path) => source.readElsewhere(repository, path));
  if (!found) return "unreadable";
  const reading = readTeam(`${repository}:${found.path}`, found.text);
  // Its `since` names a commit of the other repository.
  return reading.kind === "read" ? { ...reading, team: { ...reading.team, since: null } } : reading;
}

/** GitHub answers 404 both for a missing file and for a repository that the token may not see. */
function unreadableTeam(repository: string): string {
  return [
    `the team file of ${repository} is missing or cannot be read.`,
    `The App must be installed on ${repository} too.`,
    `The Action's token input, and GITHUB_TOKEN or GH_TOKEN for the CLI, need Contents: read on ${repository};`,
    "a workflow's own token has that only if the repository is public",
  ].join(" ");
}

async function findTeamFile(read: PolicySource["read"]): Promise<PolicyFile | null> {
  for (const path of TEAM_PATHS) {
    const text = await read(path);
    if (text !== null && (path !== ".github/policy.yaml" || isCheckPolicy(text))) return { path, text };
  }
  return null;
}

interface SettingsReading {
  settings: SettingsFile;
  problems: Problem[];
  loosened: Problem[];
}

const NO_OWNER =
  "owners lists nobody who can act as an owner; add a person's login (a team, a bot or an account under logins does not count)";

/** Reads a settings file, merged with those that it extends. `chain` has the repositories that led to it. */
async function readSettings(
  source: PolicySource,
  path: string,
  text: string | null,
  chain: string[],
): Promise<SettingsReading> {
  if (text === null) return { settings: {}, problems: [], loosened: [] };
  const { value, problems, problemAt } = readDocument(path, text, settingsFormat, MAX_POLICY_KIB);
  const alone = (found: Problem[]): SettingsReading => ({ settings: value ?? {}, problems: found, loosened: [] });
  if (!value) return alone(problems);
  const mistakes = mistakesIn(value.reviewers ?? []).flatMap((mistake, index) =>
    mistake ? [problemAt(["reviewers", index], mistake)] : [],
  );
  if (mistakes.length > 0) return alone(mistakes);
  // Check for owners only in the final, merged settings, not in each file that they extend.
  const ownerless = (settings: SettingsFile): Problem[] =>
    chain.length > 0 || canHaveOwner(settingsOf(settings)) ? [] : [problemAt(["owners"], NO_OWNER)];
  const name = value.extends;
  if (!name) return alone(ownerless(value));

  const refuse = (why: string): SettingsReading => alone([problemAt(["extends"], `extends ${name}, ${why}`)]);
  if (chain.includes(name.toLowerCase()))
    return refuse("which leads back to this file; remove one extends from the loop");
  if (chain.length >= MAX_EXTENDS)
    return refuse(`which is more than ${MAX_EXTENDS} levels deep; shorten the chain of extends`);
  const parentText = await source.readElsewhere(name, SETTINGS_PATH);
  const repair = `add that file, or give Teamgate read access to ${name}`;
  if (parentText === null)
    return refuse(`whose ${SETTINGS_PATH} is missing or cannot be read with these credentials; ${repair}`);

  const parent = await readSettings(source, `${name}:${SETTINGS_PATH}`, parentText, [...chain, name.toLowerCase()]);
  const { settings, loosened } = inherit(parent.settings, value);
  const isIgnored = `is looser than in ${name}, so it is ignored; remove it, or make it at least as strict`;
  return {
    settings,
    problems: parent.problems.length > 0 ? parent.problems : ownerless(settings),
    loosened: loosened.map((key) => problemAt(key in value ? [key] : ["policies", key], `${key} ${isIgnored}`)),
  };
}
