import { once } from "node:events";
import { connect } from "node:net";
import { Failure, messageOf } from "../core/base/failure.js";
import type { CheckoutState } from "../core/local/todo/checkout-state.js";
import type { HostedTasks } from "../core/local/todo/hosted-tasks.js";
import type { Seat } from "../core/policy/team.js";
import { readOrigin } from "./origin.js";
import { findToken } from "./token.js";

const CONNECT_LIMIT_MS = 3000;
/** Well inside the minute that agent hosts give a hook or a tool. */
const GITHUB_LIMIT_MS = 30_000;

/** Loads the GitHub client only once it can be used, which keeps an offline answer quick. */
export async function askGitHub(
  flags: { repo?: string; offline?: boolean },
  root: string,
  checkout: CheckoutState,
  seat: Seat | null,
): Promise<HostedTasks> {
  if (flags.offline) throw new Failure("github", "--offline was given");
  const { apiUrl } = readOrigin();
  if (!findToken(apiUrl)) throw new Failure("token", "there is no token", "set GITHUB_TOKEN, or run gh auth login");
  await requireReachable(new URL(apiUrl));
  const [{ connectApi, repositoryOn }, { anyHostedContext }, { hostedTasks }] = await Promise.all([
    import("./github.js"),
    import("./hosted-context.js"),
    import("../core/local/todo/hosted-tasks.js"),
  ]);
  const api = await connectApi(flags.repo, AbortSignal.timeout(GITHUB_LIMIT_MS));
  return hostedTasks(await anyHostedContext(repositoryOn(api)), root, checkout, seat);
}

/** Without a network, the GitHub client would spend seconds on retries. */
async function requireReachable({ hostname, port, protocol }: URL): Promise<void> {
  // Node then sends requests through a proxy, so a direct connection shows nothing.
  if (process.env.NODE_USE_ENV_PROXY) return;
  const socket = connect(Number(port || (protocol === "http:" ? 80 : 443)), hostname.replace(/^\[|\]$/g, ""));
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_LIMIT_MS) });
  } catch (error) {
    throw new Failure("github", `${hostname} cannot be reached (${messageOf(error)})`);
  } finally {
    socket.destroy();
  }
}
