import { familiesOf } from "./model-names.js";
import { forbiddenPatterns, type Pattern } from "./patterns.js";
import type { Policies, Settings } from "./settings.js";
import { NO_TEAM, type SignatureForm, type Team } from "./team.js";
import { keywordOf, renderSignature, type Signer, shapeOf } from "./template.js";

export const TEAM_PATHS = [".agents/team.yaml", ".github/team.yaml", ".github/policy.yaml"] as const;
export const SETTINGS_PATH = ".github/teamgate.yml";
/** Parsing blocks the thread, and a pull request can propose any policy file. */
export const MAX_POLICY_KIB = 128;
export const POLICY_PATHS: readonly string[] = [...TEAM_PATHS, SETTINGS_PATH];

/** How one kind of text is signed. */
export interface Signatures extends SignatureForm {
  /** Each accepted signature line, with the signers that it belongs to. */
  accepted: ReadonlyMap<string, Signer[]>;
  /** The signers of each model, whatever its version. */
  byFamily: ReadonlyMap<string, Signer[]>;
  hasShape(line: string): boolean;
  /** A text without this holds no signature, which is quick to test. */
  keyword: string;
}

/** The team file and the settings, parsed and with defaults filled in. */
export interface Policy {
  team: Team;
  settings: Settings;
  /** False with settings alone: there are no seats, and only patterns are checked. */
  requiresSignatures: boolean;
  commits: Signatures;
  bodies: Signatures;
  patterns: Pattern[];
}

/** `formerSeats` are those of TeamCLI's local seat ledger. */
export function policyOf(file: Team | null, settings: Settings, formerSeats: readonly Signer[] = []): Policy {
  const team = file ?? NO_TEAM;
  const signers = [...team.seats, ...settings.retired, ...formerSeats];
  return {
    team,
    settings,
    requiresSignatures: file !== null,
    commits: signaturesOf(team.commits, signers),
    bodies: signaturesOf(team.pullRequests, signers),
    patterns: forbiddenPatterns([...team.forbidden, ...(team.isPublic ? team.forbiddenPublic : [])], settings.forbid),
  };
}

export function underPolicies(policy: Policy, policies: Policies): Policy {
  return { ...policy, settings: { ...policy.settings, policies } };
}

function signaturesOf({ template, position }: SignatureForm, signers: readonly Signer[]): Signatures {
  const accepted = new Map<string, Signer[]>();
  const byFamily = new Map<string, Signer[]>();
  const add = (index: Map<string, Signer[]>, key: string, signer: Signer): void => {
    const sharing = index.get(key) ?? [];
    sharing.push(signer);
    index.set(key, sharing);
  };
  for (const signer of signers) {
    add(accepted, renderSignature(template, signer), signer);
    for (const family of familiesOf(signer)) add(byFamily, family, signer);
  }
  return { template, position, accepted, byFamily, hasShape: shapeOf(template), keyword: keywordOf(template) };
}
