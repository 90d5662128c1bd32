import { BlockList, isIP } from "node:net";
import { configError } from "../options.js";

/** The first page's form, as it was filled in. */
export interface Answers {
  account: string;
  isOrganization: boolean;
  name: string;
  address: string;
}

export interface Registration {
  name: string;
  /** Null when GitHub has no address for the App yet. */
  webhook: string | null;
  /** GitHub's page that takes the manifest. */
  target: string;
  manifest: object;
}

const LONGEST_NAME = 34;
const NAME_ENDING = "-teamgate";
/** GitHub wants a public address even for a webhook that is switched off. This domain is reserved for examples. */
const NO_WEBHOOK = "https://example.com/replace-with-your-address";

const LOOPBACK = networks("0.0.0.0/8 127.0.0.0/8 ::/127");
const PRIVATE = networks("10.0.0.0/8 100.64.0.0/10 169.254.0.0/16 172.16.0.0/12 192.168.0.0/16 fc00::/7 fe80::/10");

/** Completes app.yml with the operator's answers. `origin` is where their browser finds this process. */
export function planRegistration(
  shipped: object,
  { account, isOrganization, name: typedName, address }: Answers,
  origin: string,
  env: NodeJS.ProcessEnv,
): Registration {
  if (!/^\w[\w-]{0,38}$/.test(account))
    throw configError(
      "the account is not a GitHub login",
      "type the name that follows github.com/ in the address of the account's page",
    );
  const name = typedName || `${account.slice(0, LONGEST_NAME - NAME_ENDING.length)}${NAME_ENDING}`;
  if (name.length > LONGEST_NAME || name.toLowerCase() === "teamgate")
    throw configError(
      `GitHub will refuse this name: it may have at most ${LONGEST_NAME} characters, and "teamgate" belongs to another account`,
      "choose another name, or leave it empty",
    );
  const webhook = address ? webhookAt(address, env) : null;
  const github = `${env.GHE_PROTOCOL || "https"}://${env.GHE_HOST || "github.com"}`;
  return {
    name,
    webhook,
    target: `${github}${isOrganization ? `/organizations/${account}` : ""}/settings/apps/new`,
    manifest: {
      ...shipped,
      name,
      url: `${github}/${account}`,
      hook_attributes: { url: webhook ?? NO_WEBHOOK, active: webhook !== null },
      redirect_url: `${origin}/probot/setup`,
    },
  };
}

export function webhookPathOf(env: NodeJS.ProcessEnv): string {
  return env.WEBHOOK_PATH || "/api/github/webhooks";
}

/** Checks only the host name. An Enterprise Server may be on the same private network as the App. */
export function canGitHubReach(address: string, env: NodeJS.ProcessEnv): boolean {
  if (!URL.canParse(address)) return false;
  const host = new URL(address).hostname.replace(/^\[|[\].]$/g, "");
  const isIn = (list: BlockList): boolean => list.check(host, familyOf(host));
  if (/(^|\.)localhost$/.test(host) || isIn(LOOPBACK)) return false;
  return Boolean(env.GHE_HOST) || !(isIP(host) ? isIn(PRIVATE) : /^[^.]*$|\.(local|internal|lan)$/.test(host));
}

function webhookAt(typed: string, env: NodeJS.ProcessEnv): string {
  const address = typed.includes("://") ? typed : `https://${typed}`;
  if (!/^https?:/i.test(address) || !canGitHubReach(address, env))
    throw configError(`GitHub cannot send webhooks to ${typed}`, "give a public address, or leave it empty for now");
  const url = new URL(address);
  // A tunnel's address, or one behind a proxy, has a path of its own.
  return url.pathname === "/" ? new URL(webhookPathOf(env), url).href : url.href;
}

function networks(ranges: string): BlockList {
  const list = new BlockList();
  for (const [start = "", bits] of ranges.split(" ").map((range) => range.split("/")))
    list.addSubnet(start, Number(bits), familyOf(start));
  return list;
}

function familyOf(address: string): "ipv4" | "ipv6" {
  return address.includes(":") ? "ipv6" : "ipv4";
}
