import { existsSync } from "node:fs";
import { join } from "node:path";
import { unique } from "../../core/base/lists.js";
import { withHook, withServer } from "../../core/local/agents/edit-config.js";
import { type AgentHost, hostFiles } from "../../core/local/agents/rules/hosts.js";
import { readExactText, replaceFile } from "../../core/local/system/disk-files.js";
import type { HookInstallReport } from "../../schema/generated/reports/hook-install.js";
import type { Outcome } from "../cli/command.js";
import { requireCheckout } from "../project.js";

const BOM = "\uFEFF";

/** Adds the stop hook and the MCP server to a host's project files. If any file cannot be edited, none is written. */
export async function agentInstall(host: AgentHost): Promise<Outcome> {
  const { root } = await requireCheckout();
  const isDependency = existsSync(join(root, "node_modules/.bin/teamgate"));
  const { hook, server, next } = hostFiles(host, isDependency ? ["npx", "--no-install", "teamgate"] : ["teamgate"]);
  const edits = new Map<string, string>();
  const paths = unique([hook.file, server.file]);
  for (const path of paths) {
    const before = (await readExactText(join(root, path))) ?? "";
    const mark = before.startsWith(BOM) ? BOM : "";
    let text = before.slice(mark.length);
    if (path === hook.file) text = withHook(text, hook);
    if (path === server.file) text = withServer(text, server);
    if (mark + text !== before) edits.set(path, mark + text);
  }
  for (const [path, text] of edits) await replaceFile(join(root, path), text);

  const files = paths.map((path) => ({ path, changed: edits.has(path) }));
  const schema = { name: "teamgate.hook-install", version: 1 } as const;
  const json: HookInstallReport = { schema, path: join(root, hook.file), kept: null, files };
  const lines = paths.map((path) => (edits.has(path) ? `added Teamgate to ${path}` : `${path} already has Teamgate`));
  if (edits.size > 0) lines.push(`next: commit this, and ${next}`);
  return { exit: "installed", text: lines.join("\n"), json };
}
