import type { CommandSpec, Exit } from "../cli/command.js";

const PROJECT = {
  "not-a-repo": [2, "not inside a git repository"],
  "file-invalid": [2, "the team file or the settings are invalid"],
} as const satisfies Record<string, Exit>;

const BASE = { base: [2, "the base does not exist, or shares no commit with HEAD"] } as const;

export const LOCAL_GATES: readonly CommandSpec[] = [
  {
    name: "select",
    id: "select",
    group: "Local gates",
    summary: "list the tests that this change needs, and why",
    report: "select",
    declare: (command) => command.option("--base <ref>", "compare with where HEAD left this ref"),
    exits: { selected: [0, "the tests were listed"], ...PROJECT, ...BASE },
    run: async (command) => (await import("../run/select.js")).runSelect(command.opts()),
  },
];
