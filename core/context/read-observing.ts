import * as settingsFormat from "../../schema/generated/settings.js";
import { dig } from "../base/documents/conform.js";
import { readDocument } from "../base/documents/read-document.js";
import { inherit } from "../policy/inherit.js";
import { MAX_EXTENDS, type PolicySource } from "../policy/load-policy.js";
import { MAX_POLICY_KIB, SETTINGS_PATH } from "../policy/policy.js";
import { GATES, type Gate } from "../verdict/verdict.js";

export interface Observing {
  gates: Gate[];
  /** The line of `observe` in the repository's own settings, or null when they have none. */
  line: number | null;
  /** The repository whose settings these extend. */
  parent: string | null;
  /** These settings, or those that they extend, say `attribution: any`. */
  readsMarks: boolean;
  /** The accounts under `shared` and `logins`, here or in the settings that these extend. */
  agentAccounts: string[];
}

/**
 * Reads only the settings that must still hold when there is a mistake elsewhere in the policy.
 * No gate is observed if the settings are not valid YAML, or extend a file that cannot be read.
 */
export async function readObserving(source: PolicySource): Promise<Observing> {
  return observingIn(source, await source.read(SETTINGS_PATH), 0);
}

async function observingIn(source: PolicySource, text: string | null, depth: number): Promise<Observing> {
  const { raw, problemAt } = readDocument(SETTINGS_PATH, text ?? "", settingsFormat, MAX_POLICY_KIB);
  const [listed, extended] = [dig(dig(raw, "policies"), "observe"), dig(raw, "extends")];
  const gates = GATES.filter((gate) => Array.isArray(listed) && listed.includes(gate));
  const line = listed === undefined ? null : problemAt(["policies", "observe"], "").line;
  const readsMarks = dig(raw, "attribution") === "any";
  const accounts = [dig(raw, "shared"), Object.values(dig(raw, "logins") ?? {})].flat();
  const agentAccounts = accounts.filter((login) => typeof login === "string");
  if (extended === undefined) return { gates, line, parent: null, readsMarks, agentAccounts };

  const link = { extends: extended };
  const parent = (settingsFormat.validate(link) && link.extends) || null;
  if (!parent || depth >= MAX_EXTENDS) return { gates: [], line, parent, readsMarks, agentAccounts };
  const shared = await observingIn(source, await source.readElsewhere(parent, SETTINGS_PATH), depth + 1);
  const own = line === null ? {} : { policies: { observe: gates } };
  const { settings } = inherit({ policies: { observe: shared.gates } }, own);
  return {
    gates: settings.policies?.observe ?? [],
    line,
    parent,
    readsMarks: readsMarks || shared.readsMarks,
    agentAccounts: [...agentAccounts, ...shared.agentAccounts],
  };
}
