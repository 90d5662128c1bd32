import { ADMIN_COMMANDS, REPAIR_COMMAND } from "./admin.js";
import type { CommandDefinition } from "./definition.js";
import { MARKER_COMMANDS } from "./markers.js";
import { REVIEW_COMMANDS } from "./review.js";

/** Every command, in the order that `/teamgate help` and the manual list them. */
export const COMMENT_COMMANDS: readonly CommandDefinition[] = [
  ...ADMIN_COMMANDS,
  ...MARKER_COMMANDS,
  ...REVIEW_COMMANDS,
  REPAIR_COMMAND,
];
