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

/** Fails unless GitHub can be asked. It does not load the GitHub client, which keeps an offline answer quick. */
export async function requireGitHub(flags: { offline?: boolean }): Promise<void> {
  if (flags.offline) throw new Failure("github", "--offline was given");
  const { apiUrl } = readOrigin();
  if (!findToken(apiUrl)) throw new Failure("token", "there is no token", "set GITHUB_TOKEN, or run gh auth login");
  await requireReachable(new URL(apiUrl));
}

export async function askGitHub(
  flags: { repo?: string },
  root: string,
  checkout: CheckoutState,
  seat: Seat | null,
): Promise<HostedTasks> {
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
  socket.setTimeout(CONNECT_LIMIT_MS, () => socket.destroy(new Error("no answer")));
  try {
    await once(socket, "connect");
  } catch (error) {
    throw new Failure("github", `${hostname} cannot be reached (${messageOf(error)})`);
  } finally {
    socket.destroy();
  }
}
