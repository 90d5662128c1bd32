import { type FileHistory, type FileVersions, raisedOn } from "../../../context/rules/file-versions.js";
import type { FindingAct, FindingHistory } from "../../../ledger/thread-record.js";

/**
 * Whether a closure of an earlier change still holds under `closures: lasting`. It does until a push changes the
 * finding's file, or a file that changed between its raising and its closing. For a finding with no file, every file of
 * the change that it was closed on counts as its file.
 */
export function stillHolds(closure: FindingAct, raised: FindingHistory["raised"], files: FileHistory): boolean {
  const [atRaising, atClosing] = [files.byHead.get(raisedOn(raised)), files.byHead.get(closure.change.head)];
  if (!atRaising || !atClosing) return false;
  const ownFiles = raised.claim.path === null ? atClosing.keys() : [raised.claim.path];
  const watched = [...ownFiles, ...pathsChanged(atRaising, atClosing)];
  return watched.every((path) => atClosing.get(path) === files.now.get(path));
}

function pathsChanged(before: FileVersions, after: FileVersions): string[] {
  return [...before.keys(), ...after.keys()].filter((path) => before.get(path) !== after.get(path));
}
