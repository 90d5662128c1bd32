import ms from "ms";
import type { SettingsFile } from "../../schema/generated/settings.js";
import { type ReviewBot, reviewBotOf } from "./review-bots.js";
import { type Signer, signerOf } from "./template.js";

export type Policies = Required<NonNullable<SettingsFile["policies"]>>;

type AsWritten = "attribution" | "outsiders" | "forbid" | "watch" | "badges" | "gates" | "guards" | "round";

/** The settings with their defaults filled in. Logins are lower-cased, as GitHub ignores their case. */
export interface Settings extends Required<Pick<SettingsFile, AsWritten>> {
  /** The repository whose team file is used when this one has none. */
  team: string | null;
  /** Null: accounts with the admin or maintain role. */
  owners: string[] | null;
  shared: string[];
  /** Lower-cased seat name to login. */
  logins: ReadonlyMap<string, string>;
  unsigned: string[];
  retired: Signer[];
  /** Null: the default branch. */
  integration: string[] | null;
  /** Null: the branch's other required checks. */
  suites: string[] | null;
  /** Logins and `org/team` names, without the @. */
  notify: string[];
  reviewers: ReviewBot[];
  policies: Policies;
}

const DEFAULT_POLICIES: Policies = {
  observe: [],
  "red-stops-merges": true,
  "red-clears": "manual",
  "red-retries": 0,
  "red-admits": "none",
  "red-freeze": "statuses",
  "review-count": 0,
  "review-lab": "other",
  "review-clean": "implied",
  "review-floor": "auto",
  closures: "per-change",
  "stall-after": "30m",
  "review-line": {},
  "real-run": [],
  done: {},
  "accept-with-finding": [],
  "development-mode": "local-fast",
  "batch-interval": "10m",
  "light-check": {},
  "ack-timeout": "2m",
  "seat-idle": "5m",
  "unknown-threshold": "5m",
  "idle-to-lead": "5m",
  "idle-to-owner": "15m",
  "push-gate-budget": "60s",
  "daily-report": true,
  "hourly-suite": "1h",
  "borrow-seat": false,
};

export const LIGHT_CHECK_BUDGET = "60s";

export function settingsOf(file: SettingsFile): Settings {
  return {
    team: file.team ?? null,
    owners: file.owners?.map(loginOf) ?? null,
    shared: file.shared?.map(loginOf) ?? [],
    logins: new Map(Object.entries(file.logins ?? {}).map(([seat, login]) => [seat.toLowerCase(), loginOf(login)])),
    attribution: file.attribution ?? "signature",
    unsigned: (file.unsigned ?? ["dependabot[bot]", "renovate[bot]"]).map(loginOf),
    outsiders: file.outsiders ?? "patterns-only",
    retired: file.retired?.map(signerOf) ?? [],
    forbid: file.forbid ?? [],
    integration: file.integration ?? null,
    suites: file.suites ?? null,
    watch: file.watch ?? [],
    notify: [...new Set(file.notify?.map(loginOf))],
    reviewers: file.reviewers?.map(reviewBotOf) ?? [],
    badges: file.badges ?? "auto",
    policies: { ...DEFAULT_POLICIES, ...file.policies },
    gates: file.gates ?? {},
    guards: file.guards ?? {},
    round: file.round ?? {},
  };
}

export function loginOf(typed: string): string {
  return typed.trim().replace(/^@/, "").toLowerCase();
}

/** A duration from the settings. The schema admits only forms that `ms` reads. */
export function millisecondsOf(duration: string): number {
  if (!isDuration(duration)) throw new RangeError(`"${duration}" is not a duration`);
  return ms(duration);
}

export function withOneReview(policies: Policies): Policies {
  return { ...policies, "review-count": Math.max(policies["review-count"], 1) };
}

/** An interval in milliseconds. `off` is infinite. */
export function intervalOf(setting: string): number {
  return setting.toLowerCase() === "off" ? Number.POSITIVE_INFINITY : millisecondsOf(setting);
}

function isDuration(text: string): text is ms.StringValue {
  return /^\d[\d.]* ?[a-z]+$/i.test(text);
}
