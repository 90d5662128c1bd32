import { ADMIN_COMMANDS } from "./admin.js";
import type { CommandDefinition } from "./definition.js";
import { MARKER_COMMANDS } from "./markers.js";
import { REVIEW_COMMANDS } from "./review.js";

/** Every command, in the order that `/teamgate help` and the manual list them. */
export const COMMENT_COMMANDS: readonly CommandDefinition[] = [
  ...REVIEW_COMMANDS,
  ...MARKER_COMMANDS,
  ...ADMIN_COMMANDS,
];
