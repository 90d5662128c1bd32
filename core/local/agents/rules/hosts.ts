export type AgentHost = "claude" | "codex" | "cursor" | "gemini" | "copilot";

/** Where a host keeps its stop hooks and MCP servers, and the entries to add. */
export interface HostFiles {
  hook: { file: string; event: string; entry: object; version?: number };
  server: { file: string; entry: Record<string, unknown> };
  /** What a person must still do. */
  next: string;
}

const TIMEOUT_SECONDS = 60;
/** Codex and Gemini CLI hide these from an MCP server unless its entry names them. */
const VARIABLES = ["GITHUB_TOKEN", "GH_TOKEN", "GITHUB_API_URL", "TEAMGATE_SEAT"];

/** `launcher` is the words that start Teamgate on any machine. */
export function hostFiles(host: AgentHost, launcher: readonly string[]): HostFiles {
  // Hosts take exit code 2 as a block, and a Teamgate too old to have this command exits with 2.
  const command = `${launcher.join(" ")} hook stop || exit 0`;
  const entry = { command: launcher[0], args: [...launcher.slice(1), "mcp"] };
  const nested = (timeout: number): object => ({ hooks: [{ type: "command", command, timeout }] });
  switch (host) {
    case "claude":
      return {
        hook: { file: ".claude/settings.json", event: "Stop", entry: nested(TIMEOUT_SECONDS) },
        server: { file: ".mcp.json", entry },
        next: "approve the teamgate server when Claude Code asks",
      };
    case "codex":
      return {
        hook: { file: ".codex/hooks.json", event: "Stop", entry: nested(TIMEOUT_SECONDS) },
        server: { file: ".codex/config.toml", entry: { ...entry, env_vars: VARIABLES } },
        next: "trust this project in Codex, and trust the hook under /hooks",
      };
    case "cursor":
      return {
        hook: { file: ".cursor/hooks.json", event: "stop", entry: { command }, version: 1 },
        server: { file: ".cursor/mcp.json", entry },
        next: "enable the teamgate server in Cursor's settings",
      };
    case "gemini": {
      const env = Object.fromEntries(VARIABLES.map((name) => [name, `$${name}`]));
      return {
        hook: { file: ".gemini/settings.json", event: "AfterAgent", entry: nested(TIMEOUT_SECONDS * 1000) },
        server: { file: ".gemini/settings.json", entry: { ...entry, env } },
        next: "trust this folder in Gemini CLI",
      };
    }
    case "copilot": {
      const hook = { type: "command", bash: command, timeoutSec: TIMEOUT_SECONDS };
      return {
        hook: { file: ".github/hooks/teamgate.json", event: "agentStop", entry: hook, version: 1 },
        server: { file: ".mcp.json", entry },
        next: "for Copilot's cloud agent, add the server in the repository's settings",
      };
    }
  }
}
