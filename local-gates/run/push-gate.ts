import { text } from "node:stream/consumers";
import { shortSha } from "../../core/base/strings.js";
import { prePush, pushGate } from "../../core/local/checks/push-gate.js";
import { readPushRequest, readRefUpdates } from "../../core/local/checks/rules/push-request.js";
import { describeLeftOut } from "../../core/local/selection/describe.js";
import { tryGit } from "../../core/local/system/git/git.js";
import type { PushGateReport } from "../../schema/generated/reports/push-gate.js";
import type { Outcome } from "../cli/command.js";
import { withLocalContext } from "../local-context.js";
import { checkFields, describeCheck } from "./light-check.js";

const schema = { name: "teamgate.push-gate", version: 1 } as const;

export async function runPushGate(args: readonly string[], options: { hook?: boolean }): Promise<Outcome> {
  const updates = options.hook || (await isHookCall(args)) ? readRefUpdates(await hookInput()) : null;
  const { gate, dir } = await withLocalContext(async (local) => ({
    gate: await (updates
      ? prePush(local, updates, process.env.TEAMGATE_CHECKED)
      : pushGate(local, readPushRequest(args))),
    dir: local.notes.dir,
  }));
  if (!gate)
    return { exit: "passed", text: "", json: { schema, pushed: false, checks: null } satisfies PushGateReport };

  const { branch, commit, shown, failure, stamp, log, sweep, pushCode } = gate;
  const paths = { stamp: stamp && `${dir}/${stamp}`, log: `${dir}/${log}` };
  const checks = { branch, commit, ...checkFields(gate), ...paths };
  const isDryRun = !updates && readPushRequest(args).isDryRun;
  const json: PushGateReport = { schema, pushed: pushCode === 0 && !isDryRun, checks };
  const checked = describeCheck("push-gate", gate);
  const leftOut = describeLeftOut(shown, sweep ? shown.deferred.length + shown.hourly.length : 0);
  const saying = (...outcome: string[]): string => [checked, ...outcome, leftOut].join("\n");
  if (failure) return { exit: "failed", text: saying(`nothing was pushed; the log is ${paths.log}`), json };
  if (pushCode)
    return {
      exit: "push-failed",
      code: pushCode,
      text: saying("git push failed; git's own message above says why"),
      json,
    };
  const sent = isDryRun ? `dry run: ${shortSha(commit)} was not pushed` : `pushed ${shortSha(commit)}`;
  return { exit: "passed", text: pushCode === 0 ? saying(sent) : saying(), json };
}

/** Git never sends refs through a terminal. Lefthook gives its commands one, and reading it would wait for ever. */
async function hookInput(): Promise<string> {
  return process.stdin.isTTY ? "" : text(process.stdin);
}

/** Git calls a pre-push hook with a remote and its URL, which are not valid arguments for a push. */
async function isHookCall([remote = "-", address, ...rest]: readonly string[]): Promise<boolean> {
  if (remote.startsWith("-") || address === undefined || rest.length > 0) return false;
  const { status, stdout } = await tryGit(process.cwd(), ["remote", "get-url", "--push", "--all", remote]);
  return status === 0 ? stdout.split("\n").includes(address) : remote === address;
}
