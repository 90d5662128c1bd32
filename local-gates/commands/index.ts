import type { CommandSpec } from "../cli/command.js";
import { ADOPTION_COMMANDS, SERVE } from "./adoption.js";
import { AGENT_COMMANDS } from "./agents.js";
import { GUARD_COMMANDS } from "./guards.js";
import { LOCAL_GATES } from "./local-gates.js";
import { MARKER_COMMANDS } from "./markers.js";
import { REVIEW_COMMANDS } from "./review.js";
import { ROUND_COMMANDS } from "./round.js";
import { SIGNATURE_COMMANDS } from "./signatures.js";

/** Every command. The help, the reference and the exit-code contract are all made from this. */
export const COMMANDS: readonly CommandSpec[] = [
  ...ADOPTION_COMMANDS,
  SERVE,
  ...SIGNATURE_COMMANDS,
  ...MARKER_COMMANDS,
  ...REVIEW_COMMANDS,
  ...AGENT_COMMANDS,
  ...GUARD_COMMANDS,
  ...LOCAL_GATES,
  ...ROUND_COMMANDS,
];
