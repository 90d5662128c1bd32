import { realpath } from "node:fs/promises";
import { installHook } from "../../core/local/system/git/hooks.js";
import type { HookInstallReport } from "../../schema/generated/reports/hook-install.js";
import type { Outcome } from "../cli/command.js";
import { requireCheckout } from "../project.js";

export async function hookInstall(options: { push?: boolean }): Promise<Outcome> {
  const checkout = await requireCheckout();
  const launch = [process.execPath, await realpath(process.argv[1] ?? "")] as const;
  const { path, kept, notes } = await installHook(checkout, options.push ? "pre-push" : "commit-msg", launch);
  const json: HookInstallReport = { schema: { name: "teamgate.hook-install", version: 1 }, path, kept };
  if (notes.length > 0) json.notes = notes;
  const earlier = kept ? [`the hook that was there is now ${kept}, and runs first`] : [];
  return { exit: "installed", text: [`installed ${path}`, ...earlier, ...notes].join("\n"), json };
}
