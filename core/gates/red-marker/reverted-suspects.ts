import type { Suspect } from "../../../schema/generated/ledger-event.js";
import { onceEach } from "../../base/once.js";
import type { PullDiff } from "../../context/pull-diff.js";
import { type Edit, editsBetween, isSameEntry } from "../../context/rules/changed-files.js";
import type { TreeEntry } from "../../ports/history.js";
import { blobHashOf, selectionsOf, undoneIn } from "./rules/revert.js";

/** Every selection of the suspects may be tried, so their number is limited. */
const MOST_SUSPECTS = 10;

type Merged = Suspect & { edits: Map<string, Edit> };
type ReadText = (commit: string, entry: TreeEntry | undefined) => Promise<string | null>;

/**
 * The suspects of which a pull request is the exact inverse, or none. `suspects` are ordered newest first. It compares
 * files by hash and mode, so nothing that GitHub leaves out of a patch can be added unseen.
 */
export async function revertedSuspects(pr: PullDiff, suspects: readonly Suspect[]): Promise<number[]> {
  const { history, files } = pr.context.repo;
  const editsOf = async (from: string, to: string): Promise<Map<string, Edit>> => {
    const [before, after] = await Promise.all([history.tree(from), history.tree(to)]);
    return before && after ? editsBetween(before, after) : new Map();
  };
  const { mergeBase } = await pr.comparison();
  const proposed = await editsOf(mergeBase, pr.pull.head.sha);
  const candidates: Merged[] = [];
  for (const suspect of suspects.slice(0, MOST_SUSPECTS)) {
    const edits = await editsOf(suspect.base, suspect.commit);
    if (edits.size > 0 && [...edits.keys()].some((path) => proposed.has(path))) candidates.push({ ...suspect, edits });
  }

  const textAt = onceEach((key: string) => files.read(key.slice(0, 40), key.slice(40)));
  const read: ReadText = async (commit, entry) => {
    const text = entry?.mode.startsWith("100") ? await textAt(`${commit}${entry.path}`) : null;
    // Reading drops a byte order mark and garbles binary files. The hash tells whether the text is the whole file.
    return text === null ? null : ([text, `\uFEFF${text}`].find((one) => blobHashOf(one) === entry?.sha) ?? null);
  };
  const base = new Map((await history.tree(mergeBase))?.map((entry) => [entry.path, entry]));
  const isInverse = async (selection: readonly Merged[]): Promise<boolean> => {
    const paths = new Set(selection.flatMap(({ edits }) => [...edits.keys()]));
    if (![...proposed.keys()].every((path) => paths.has(path))) return false;
    for (const path of paths) {
      const wanted = proposed.get(path) ?? { before: base.get(path), after: base.get(path) };
      if (!(await isUndone(path, wanted, selection, mergeBase, read))) return false;
    }
    return true;
  };
  for (const selection of selectionsOf(candidates))
    if (await isInverse(selection)) return selection.map(({ pull }) => pull);
  return [];
}

/** Whether undoing these merges in one file, the newest first, gives just what the pull request proposes. */
async function isUndone(
  path: string,
  proposed: Edit,
  merges: readonly Merged[],
  mergeBase: string,
  read: ReadText,
): Promise<boolean> {
  let entry = proposed.before;
  let text = (): Promise<string | null> => read(mergeBase, proposed.before);
  for (const { base, commit, edits } of merges) {
    const edit = edits.get(path);
    if (!edit) continue;
    const { before, after } = edit;
    if (isSameEntry(entry, after)) {
      [entry, text] = [before, () => read(base, before)];
      continue;
    }
    // Another change has touched the file since, so undo only this merge's lines.
    const [now, older, newer] = await Promise.all([text(), read(base, before), read(commit, after)]);
    const undone = now !== null && older !== null && newer !== null ? undoneIn(now, older, newer) : null;
    if (undone === null || !entry || !before) return false;
    const mode = before.mode === after?.mode ? entry.mode : before.mode;
    [entry, text] = [{ path, mode, sha: blobHashOf(undone) }, async () => undone];
  }
  return isSameEntry(entry, proposed.after);
}
