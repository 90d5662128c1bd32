import { Failure } from "../../../base/failure.js";

/** Options that change how a push is made, but not what is pushed. */
const FLAG =
  /^(-[fnquv46]+|--(no-)?(force|force-with-lease(=.*)?|force-if-includes|dry-run|quiet|verbose|progress|porcelain|atomic|thin|verify|signed(=.*)?|set-upstream|ipv[46])|--no-follow-tags|--(push-option|receive-pack|exec|recurse-submodules)=.*|-o.+)$/s;
const TAKES_VALUE = /^(-o|--push-option|--receive-pack|--exec|--recurse-submodules)$/;

export interface PushRequest {
  flags: string[];
  remote: string | null;
  /** `target` is a full ref, or null for the branch's own name. */
  refspecs: { force: boolean; source: string; target: string | null }[];
  setsUpstream: boolean;
  isDryRun: boolean;
}

/** Reads `git push` arguments, and refuses those that could send anything but one commit. */
export function readPushRequest(args: readonly string[]): PushRequest {
  const [flags, words, rest]: [string[], string[], string[]] = [[], [], [...args]];
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    if (!arg.startsWith("-")) words.push(arg);
    else if (FLAG.test(arg)) flags.push(arg);
    else if (TAKES_VALUE.test(arg) && rest.length > 0) flags.push(`${arg}${arg === "-o" ? "" : "="}${rest.shift()}`);
    else if (arg !== "--") {
      throw new Failure(
        "invocation",
        `the push gate does not accept ${arg}, because it pushes only the commit that it checked`,
        `run it again without ${arg}`,
      );
    }
  }
  const [remote = null, ...specs] = words;
  const has = (short: string, long: string): boolean =>
    flags.some((flag) => flag === long || (/^-[^-o]/.test(flag) && flag.includes(short)));
  return {
    flags,
    remote,
    refspecs: (specs.length > 0 ? specs : ["HEAD"]).map(refspecOf),
    setsUpstream: has("u", "--set-upstream"),
    isDryRun: has("n", "--dry-run"),
  };
}

function refspecOf(spec: string): PushRequest["refspecs"][number] {
  const [source = "", target = /^(HEAD|@)$/.test(source) ? "" : source] = spec.replace(/^\+/, "").split(":");
  const full = target.startsWith("refs/") ? target : `refs/heads/${target.replace(/^heads\//, "")}`;
  return { force: spec.startsWith("+"), source, target: target ? full : null };
}

export interface RefUpdate {
  /** Null when the ref is being deleted. */
  object: string | null;
  target: string;
}

/** What git gives a pre-push hook: `<local ref> <local object> <remote ref> <remote object>` on each line. */
export function readRefUpdates(input: string): RefUpdate[] {
  return input
    .split("\n")
    .filter((line) => line.trim())
    .map((line) => {
      const [, object, target] = / ([0-9a-f]{40,64}) (\S+) [0-9a-f]{40,64}\s*$/.exec(line) ?? [];
      if (!object || !target)
        throw new Failure(
          "invocation",
          "standard input is not the list of refs that git gives a pre-push hook",
          "outside a hook, run teamgate push-gate without --hook",
        );
      return { object: /^0+$/.test(object) ? null : object, target };
    });
}
