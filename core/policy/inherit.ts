import { isDeepStrictEqual } from "node:util";
import type { SettingsFile } from "../../schema/generated/settings.js";
import { inheritReviewers } from "./review-bots.js";
import { intervalOf, LIGHT_CHECK_BUDGET, type Policies } from "./settings.js";

type Stricter<T> = (inherited: T, own: T) => T;

function ranked<T>(...strictestFirst: T[]): Stricter<T> {
  return (inherited, own) => (strictestFirst.indexOf(own) <= strictestFirst.indexOf(inherited) ? own : inherited);
}
const shorter: Stricter<string> = (inherited, own) => (intervalOf(own) <= intervalOf(inherited) ? own : inherited);
const union = (inherited: string[] = [], own: string[] = []): string[] => [...new Set([...own, ...inherited])];
const intersection = <T>(inherited: T[], own: T[]): T[] => own.filter((entry) => inherited.includes(entry));

const STRICTER: { [Name in keyof Policies]: Stricter<Policies[Name]> } = {
  observe: intersection,
  "red-stops-merges": ranked(true, false),
  "red-clears": ranked("manual", "on-green"),
  "red-retries": Math.min,
  "red-admits": ranked("none", "reverts"),
  "red-freeze": ranked("ruleset", "statuses"),
  "review-count": Math.max,
  "review-lab": ranked("other", "any"),
  "review-clean": ranked("explicit", "implied"),
  "review-floor": ranked("suggestion", "auto", "critical"),
  closures: ranked("per-change", "lasting"),
  "stall-after": shorter,
  "review-line": (inherited, own) => ({ after: intersection(inherited.after ?? [], own.after ?? []) }),
  "real-run": union,
  done: (inherited, own) => ({
    change: union(inherited.change, own.change),
    batch: union(inherited.batch, own.batch),
    release: union(inherited.release, own.release),
  }),
  "accept-with-finding": intersection,
  // Neither mode is stricter, so the extending file chooses.
  "development-mode": (_, own) => own,
  "batch-interval": shorter,
  "light-check": ({ budget: inherited = LIGHT_CHECK_BUDGET }, { budget: own = inherited }) => ({
    budget: shorter(inherited, own),
  }),
  "ack-timeout": shorter,
  "seat-idle": shorter,
  "unknown-threshold": shorter,
  "idle-to-lead": shorter,
  "idle-to-owner": shorter,
  "push-gate-budget": shorter,
  "daily-report": ranked(true, false),
  "hourly-suite": shorter,
  "borrow-seat": ranked(false, true),
};

/** These lists are merged with the inherited ones, so leaving out an entry does not loosen them. */
const ADDITIVE: readonly (keyof Policies)[] = ["real-run", "done"];

export interface Inheritance {
  settings: SettingsFile;
  /** Policies that the file tries to loosen. The inherited value is used instead. */
  loosened: (keyof Policies | "attribution" | "reviewers")[];
}

/**
 * Merges settings with those they extend. A looser value is ignored, not an error, or tightening a shared file would
 * block every repository that extends it. The review gate refuses a pull request that proposes one.
 */
export function inherit(parent: SettingsFile, own: SettingsFile): Inheritance {
  // An observed gate enforces nothing, so a repository may observe only the gates that the shared file does.
  const inherited: Partial<Policies> = { observe: [], ...parent.policies };
  const chosen: Partial<Policies> = own.policies ?? {};
  const policies = { ...inherited, ...chosen };
  const loosens = <Name extends keyof Policies>(name: Name): boolean => {
    const above: Policies[Name] | undefined = inherited[name];
    const here: Policies[Name] | undefined = chosen[name];
    if (above === undefined || here === undefined) return false;
    policies[name] = STRICTER[name](above, here);
    return !ADDITIVE.includes(name) && !isDeepStrictEqual(policies[name], STRICTER[name](here, here));
  };
  const loosened: Inheritance["loosened"] = Object.keys(chosen).filter(isPolicyName).filter(loosens);
  const { reviewers, isLoosened } = inheritReviewers(parent.reviewers ?? [], own.reviewers ?? []);
  if (isLoosened) loosened.push("reviewers");
  const settings: SettingsFile = {
    ...parent,
    ...own,
    shared: union(parent.shared, own.shared),
    watch: union(parent.watch, own.watch),
    notify: union(parent.notify, own.notify),
    logins: { ...parent.logins, ...own.logins },
    retired: [...(parent.retired ?? []), ...(own.retired ?? [])],
    forbid: [...new Set([...(parent.forbid ?? []), ...(own.forbid ?? [])])],
    reviewers,
    policies,
    gates: { ...parent.gates, ...own.gates },
    guards: { ...parent.guards, ...own.guards },
    round: { ...parent.round, ...own.round },
  };
  if (parent.attribution === "signature" && own.attribution === "any") {
    settings.attribution = "signature";
    loosened.push("attribution");
  }
  return { settings, loosened };
}

function isPolicyName(name: string): name is keyof Policies {
  return Object.hasOwn(STRICTER, name);
}
