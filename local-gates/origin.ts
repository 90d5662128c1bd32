import { spawnSync } from "node:child_process";

/** Where the checkout's repository is hosted. */
export interface Origin {
  /** As `owner/name`. */
  name: string | null;
  apiUrl: string;
}

const GITHUB_API = "https://api.github.com";
const REMOTE_URL = /^(?:(https?|ssh|git):\/\/([^/]+)\/|([^/:]+):(?!\/))([^/]+\/[^/]+?)(?:\.git)?\/?$/;
const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/;
/** These are not GitHub, so they must never get its token. A repository there can only be mirrored on github.com. */
const OTHER_FORGES = /(^|\.)(gitlab\.com|bitbucket\.org|codeberg\.org|gitee\.com|sr\.ht)$/;

/** A program's output, or an empty string if it fails or is not installed. */
export function outputOf(program: string, ...args: string[]): string {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8", timeout: 10_000 });
  return status === 0 ? stdout.trim() : "";
}

/** `GITHUB_API_URL` overrides the host of `origin`. */
export function readOrigin(): Origin {
  const url = outputOf("git", "config", "--get", "remote.origin.url");
  const apiUrl = process.env.GITHUB_API_URL?.replace(/\/$/, "") || apiUrlOf(url, sshHostName);
  return { name: REMOTE_URL.exec(url)?.[4] ?? null, apiUrl };
}

/** The API for a remote such as https://host/owner/name.git or git@host:owner/name. For a local path, github.com's. */
export function apiUrlOf(remote: string, resolveAlias: (host: string) => string): string {
  const [, scheme = "ssh", authority, scpHost] = REMOTE_URL.exec(remote) ?? [];
  const address = `${scheme === "http" ? "http" : "https"}://${authority ?? scpHost ?? ""}`;
  if (!URL.canParse(address)) return GITHUB_API;
  const { hostname, host } = new URL(address);
  const name = scheme === "ssh" && hostname !== "github.com" ? resolveAlias(hostname) : hostname;
  // A name without a dot is usually git's or SSH's shorthand for github.com, such as `gh:owner/name`.
  const isShorthand = scheme === "ssh" && !name.includes(".");
  if (isShorthand || /(^|\.)github\.com(-[\w-]+)?$/.test(name) || OTHER_FORGES.test(name)) return GITHUB_API;
  if (name.endsWith(".ghe.com")) return `https://api.${name}`;
  // An SSH port is not the API's port. A token is never sent over the network without TLS.
  if (scheme === "https" || (scheme === "http" && LOOPBACK.test(name))) return `${scheme}://${host}/api/v3`;
  return `https://${name}/api/v3`;
}

/** People with two accounts name github.com by an alias in their SSH configuration. `-G` makes no connection. */
function sshHostName(alias: string): string {
  return /^hostname (.+)$/m.exec(outputOf("ssh", "-G", "--", alias))?.[1]?.toLowerCase() ?? alias;
}
