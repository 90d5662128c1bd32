import { tryGit } from "../../core/adapters/git/git.js";
import { openMarkers } from "../../core/flows/local/killed-pass.js";
import { clearMarker } from "../../core/flows/local/markers.js";
import { describeMarker } from "../../core/paces/marker.js";
import { Failure } from "../../core/report/failure.js";
import type { RedClearReport } from "../../schema/generated/reports/red-clear.js";
import type { RedListReport } from "../../schema/generated/reports/red-list.js";
import type { Outcome } from "../cli/command.js";
import { withPaces } from "../paces.js";

export async function runRedList(): Promise<Outcome> {
  const markers = await withPaces(openMarkers);
  const json: RedListReport = { schema: { name: "teamgate.red-list", version: 1 }, markers };
  return { exit: "listed", text: markers.map(describeMarker).join("\n") || "no red markers", json };
}

export function runRedClear(name: string, options: { reason: string; by?: string }): Promise<Outcome> {
  return withPaces(async (paces) => {
    const [by, reason] = [options.by?.trim() || (await gitUser()), options.reason.trim()];
    if (!reason) throw new Failure("invocation", "the reason is empty", "say why the failure is understood");
    await openMarkers(paces);
    const cleared = await clearMarker(paces, name, { by, reason });
    const [marker, record] = [cleared.marker.name, `${paces.notes.dir}/${cleared.record}`];
    const json: RedClearReport = { schema: { name: "teamgate.red-clear", version: 1 }, marker, by, reason, record };
    return { exit: "cleared", text: `${marker} cleared by ${by}\nrecord: ${record}`, json };
  });
}

async function gitUser(): Promise<string> {
  const { status, stdout } = await tryGit(process.cwd(), ["var", "GIT_COMMITTER_IDENT"]);
  if (status !== 0) throw new Failure("invocation", "git does not know who you are", "pass --by <name>");
  return stdout.replace(/>[^>]*$/, ">");
}
