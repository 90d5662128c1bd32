import { readText } from "../core/adapters/read-text.js";
import { Failure, messageOf } from "../core/base/failure.js";
import type { Committer } from "../core/local/commits/check-draft.js";
import { type Checkout, findCheckout } from "../core/local/system/git/checkout.js";
import { readSeatLedger } from "../core/local/system/seat-ledger.js";
import { loadPolicy, type PolicyFile, type PolicySource, usablePolicy } from "../core/policy/load-policy.js";
import { type Policy, policyOf, SETTINGS_PATH, TEAM_PATHS } from "../core/policy/policy.js";
import { policyOnDisk, requireCheckout } from "./project.js";

export interface SignatureRules {
  /** Null outside a repository, which only --file allows. */
  checkout: Checkout | null;
  policy: Policy;
  notes: string[];
}

const NO_FILES: PolicySource = { read: async () => null, readElsewhere: async () => null };

/** What the check commands judge by. An invalid pattern has a different exit id in each of them. */
export async function openSignatureRules(file: string | undefined, patternExit: string): Promise<SignatureRules> {
  const checkout = await (file === undefined ? requireCheckout() : findCheckout(process.cwd()));
  const source = checkout ? namingFaults(policyOnDisk(checkout)) : NO_FILES;
  const loaded = await loadPolicy(source, file === undefined ? undefined : await namedTeamFile(file));
  if (loaded.kind === "absent") {
    const message = `there is no team file (${TEAM_PATHS.join(", ")}) and no ${SETTINGS_PATH}`;
    throw new Failure("file", message, "run teamgate init");
  }
  if (loaded.kind === "invalid" && loaded.onlyPatterns) {
    throw new Failure(patternExit, loaded.problems.join("\n"), "correct those patterns in the team file");
  }
  const policy = await withFormerSeats(usablePolicy(loaded), checkout);
  const unsigned = policy.requiresSignatures ? [] : ["there is no team file, so only forbidden patterns are checked"];
  const loosened = loaded.kind === "valid" ? loaded.loosened : [];
  return { checkout, policy, notes: [...policy.team.notes, ...loosened, ...unsigned] };
}

/** Adds the seats of TeamCLI's local ledger, whose signatures still pass on this machine. */
export async function withFormerSeats(policy: Policy, checkout: Checkout | null): Promise<Policy> {
  if (!policy.requiresSignatures) return policy;
  const former = await readSeatLedger(checkout ? [checkout.mainRoot, checkout.root] : [process.cwd()]);
  return former.length === 0 ? policy : policyOf(policy.team, policy.settings, former);
}

/** Who is committing, by the environment. `seat` is the --as option. */
export function committerOf(seat: string | undefined = process.env.TEAMGATE_SEAT): Committer {
  return { seat: seat?.trim() || null, model: process.env.TEAMGATE_MODEL?.trim() || null };
}

async function namedTeamFile(path: string): Promise<PolicyFile> {
  const text = await readText(path);
  if (text === null) throw new Failure("file", `the team file ${path} does not exist`, "correct the path after --file");
  return { path, text };
}

function namingFaults({ read, readElsewhere }: PolicySource): PolicySource {
  return {
    read,
    readElsewhere: (repository, path) =>
      readElsewhere(repository, path).catch((error: unknown) => {
        const message = `${path} of ${repository}, which the settings name, cannot be read: ${messageOf(error)}`;
        const repair = `check the network, and that GITHUB_TOKEN or GH_TOKEN has Contents: read on ${repository}`;
        throw new Failure("file", message, repair);
      }),
  };
}
