import { existsSync } from "node:fs";
import { join } from "node:path";
import { readExactText, replaceFile } from "../system/disk-files.js";
import { withHook, withServer } from "./edit-config.js";
import { type AgentHost, type HostFiles, hostFiles } from "./rules/hosts.js";

const BOM = "\uFEFF";

/** Adds the stop hook and the MCP server to a host's project files. If any file cannot be edited, none is written. */
export async function installForAgent(
  root: string,
  host: AgentHost,
): Promise<HostFiles & { files: { path: string; changed: boolean }[] }> {
  const isDependency = existsSync(join(root, "node_modules/.bin/teamgate"));
  const wanted = hostFiles(host, isDependency ? ["npx", "--no-install", "teamgate"] : ["teamgate"]);
  const { hook, server } = wanted;
  const edits = await Promise.all(
    [...new Set([hook.file, server.file])].map(async (path) => {
      const before = (await readExactText(join(root, path))) ?? "";
      const mark = before.startsWith(BOM) ? BOM : "";
      let text = before.slice(mark.length);
      if (path === hook.file) text = withHook(text, hook);
      if (path === server.file) text = withServer(text, server);
      return { path, text: mark + text, changed: mark + text !== before };
    }),
  );
  for (const { path, text, changed } of edits) if (changed) await replaceFile(join(root, path), text);
  return { ...wanted, files: edits.map(({ path, changed }) => ({ path, changed })) };
}
