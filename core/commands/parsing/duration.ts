import { Refusal } from "../../base/failure.js";
import { millisecondsOf } from "../../policy/settings.js";
import type { Words } from "./words.js";

const UNIT = "(?:m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)";
const AMOUNT = "\\d{1,6}(?:\\.\\d{1,3})?";
const [WHOLE, NUMBER, ONLY_UNIT] = [only(`${AMOUNT}${UNIT}`), only(AMOUNT), only(UNIT)];
/** "for 2x" and "for two hours" are meant as durations. "for the release" begins the reason. */
const MEANS_DURATION = /^for\s+(`?[-.]?\d|<duration>|\S+\s+(minute|hour|day|week|month)s?\b)/i;
const [SHORTEST_MS, LONGEST_MS] = [60_000, 365 * 86_400_000];

function only(pattern: string): RegExp {
  return new RegExp(`^${pattern}$`, "i");
}

/** Reads a leading `for 2h` or `for 2 hours`, in milliseconds. Null if the words do not begin with a duration. */
export function readDuration(words: Words): number | null {
  if (!MEANS_DURATION.test(words.unread())) return null;
  words.maybe(/^for$/i);
  const wanted = "a duration from 1m to 365d, such as 90m, 2h or 3d";
  const duration = millisecondsOf(
    words.maybe(WHOLE) ?? `${words.next(NUMBER, wanted)}${words.next(ONLY_UNIT, wanted)}`,
  );
  if (duration < SHORTEST_MS || duration > LONGEST_MS) throw new Refusal(`The command needs ${wanted}.`);
  return duration;
}
