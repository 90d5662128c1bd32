import type { Diagnosis } from "../../../../schema/generated/reports/doctor.js";
import { nameOfPoster, type Poster } from "../../protect/rules/rulesets.js";

export type { Diagnosis };

type Topic = Diagnosis["check"];

export function fine(check: Topic, message: string): Diagnosis {
  return { check, state: "ok", message, repair: null };
}

/** The gates can be bypassed, or cannot work. */
export function problem(check: Topic, message: string, repair: string): Diagnosis {
  return { check, state: "problem", message, repair };
}

/** A weakness that a team may have chosen. */
export function warning(check: Topic, message: string, repair: string): Diagnosis {
  return { check, state: "warning", message, repair };
}

/** Something that nobody has set up, and that the gates do not need. */
export function optional(check: Topic, message: string, howToSetUp: string): Diagnosis {
  return fine(check, `${message}; ${howToSetUp}`);
}

export function unchecked(check: Topic, message: string, repair: string): Diagnosis {
  return { check, state: "not-checked", message, repair };
}

export function orFine(found: Diagnosis[], check: Topic, message: string): Diagnosis[] {
  return found.length > 0 ? found : [fine(check, message)];
}

export function notInstalled(poster: Poster): string {
  return `${nameOfPoster(poster)} is not installed in the organization, or is suspended`;
}

export const INSTALL_IT = "install or unsuspend it from its page on GitHub";
export const AS_ADMIN = "run this with the token of one of the repository's admins";
export const UNKNOWN_POSTER = "Teamgate cannot tell whether the App or the Action runs the gates here";
export const NAME_THE_POSTER = "for the App, pass --app with its App ID; for the Action, pass --action";
