import { realpath } from "node:fs/promises";
import { installCommitHook } from "../../core/local/system/git/commit-hook.js";
import type { HookInstallReport } from "../../schema/generated/reports/hook-install.js";
import type { Outcome } from "../cli/command.js";
import { requireCheckout } from "../project.js";

export async function hookInstall(): Promise<Outcome> {
  const { root } = await requireCheckout();
  const { path, kept } = await installCommitHook(root, [process.execPath, await realpath(process.argv[1] ?? "")]);
  const json: HookInstallReport = { schema: { name: "teamgate.hook-install", version: 1 }, path, kept };
  const text = `installed ${path}${kept ? `\nthe hook that was there is now ${kept}, and runs first` : ""}`;
  return { exit: "installed", text, json };
}
