import type { CommandSpec } from "../cli/command.js";

export const SERVE: CommandSpec = {
  name: "serve",
  id: "serve",
  group: "Set up",
  summary: "run the GitHub App, or with no credentials the page that registers it",
  report: "serve",
  exits: {
    stopped: [0, "the App stopped when it was told to"],
    failed: [2, "the App could not start, or crashed; it says why above"],
  },
  run: async (command) => (await import("../run/serve.js")).serve(command.opts()),
};
