import { join } from "node:path";
import { installForAgent } from "../../core/local/agents/install.js";
import type { AgentHost } from "../../core/local/agents/rules/hosts.js";
import type { HookInstallReport } from "../../schema/generated/reports/hook-install.js";
import type { Outcome } from "../cli/command.js";
import { requireCheckout } from "../project.js";

export async function agentInstall(host: AgentHost): Promise<Outcome> {
  const { root } = await requireCheckout();
  const { hook, files, next } = await installForAgent(root, host);
  const json: HookInstallReport = {
    schema: { name: "teamgate.hook-install", version: 1 },
    path: join(root, hook.file),
    kept: null,
    files,
  };
  const lines = files.map(({ path, changed }) =>
    changed ? `added Teamgate to ${path}` : `${path} already has Teamgate`,
  );
  const steps = files.some(({ changed }) => changed) ? [`next: commit this, and ${next}`] : [];
  return { exit: "installed", text: [...lines, ...steps].join("\n"), json };
}
