import type { Diagnosis } from "../../../../schema/generated/reports/doctor.js";

export type { Diagnosis };

type Topic = Diagnosis["check"];

export const AS_ADMIN = "run this with the token of one of the repository's admins";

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

/** Something that the token may not read. */
export function hidden(check: Topic, what: string, repair: string = AS_ADMIN): Diagnosis {
  return unchecked(check, `this token cannot see ${what}`, repair);
}
