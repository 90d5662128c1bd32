import { expect, it } from "vitest";
import { revertedSuspects } from "../../../core/gates/red-marker/reverted-suspects.js";
import { blobHashOf } from "../../../core/gates/red-marker/rules/revert.js";

const hash = (digit) => String(digit).repeat(40);
const text = (top, bottom, start = "", end = "\n") => `${start}${[top, ..."abcdefgh", bottom].join(end)}${end}`;

/** Four versions of one file, each a text or [text, mode]: before and after the suspect, the base, and the head. */
function isRevert(...versions) {
  const at = (commit) => [versions[Number(commit[0])]].flat();
  const tree = async (commit) => [{ path: "a", sha: blobHashOf(at(commit)[0]), mode: at(commit)[1] ?? "100644" }];
  const read = async (commit) => new TextDecoder().decode(Buffer.from(at(commit)[0]));
  const pr = {
    context: { repo: { history: { tree }, files: { read } } },
    pull: { head: { sha: hash(3) } },
    comparison: async () => ({ mergeBase: hash(2) }),
  };
  return revertedSuspects(pr, [{ pull: 7, base: hash(0), commit: hash(1) }]).then((found) => found.length > 0);
}

it("hashes a text as git does", () => {
  expect(blobHashOf("hello\n")).toBe("ce013625030ba8dba906f756967f9e9ca394464a");
});

it("takes a revert that also changes a file's mode for none", async () => {
  expect(await isRevert("old", "new", "new", "old")).toBe(true);
  expect(await isRevert("old", "new", "new", ["old", "100755"])).toBe(false);
});

it("keeps a later change in a file with a byte order mark and CRLF", async () => {
  const saved = (top, bottom) => text(top, bottom, "\uFEFF", "\r\n");
  const history = [saved("old", "end"), saved("new", "end"), saved("new", "later")];
  expect(await isRevert(...history, saved("old", "later"))).toBe(true);
  expect(await isRevert(...history, text("old", "later", "\uFEFF"))).toBe(false);
});

it("takes a change that also undoes later work for no revert", async () => {
  expect(await isRevert(text("old", "end"), text("new", "end"), text("new", "later"), text("old", "end"))).toBe(false);
});

it("undoes only the suspect's own lines, where the file has others like them", async () => {
  const block = (value) => `a\nb\nc\n${value}\nd\ne\nf\n`;
  const history = [block("old") + block("new"), block("new") + block("new")];
  expect(await isRevert(...history, block("mended") + block("new"), block("mended") + block("old"))).toBe(false);

  const [lookalikeFirst, added] = [history.with(0, block("new") + block("old")), "1\n2\n3\n4\n5\n6\n7\n"];
  const moved = (first, second) => `${added}top\n${block(first)}${block(second)}`;
  expect(await isRevert(...lookalikeFirst, moved("new", "new"), moved("old", "new"))).toBe(false);
  expect(await isRevert(...lookalikeFirst, moved("new", "new"), moved("new", "old"))).toBe(true);
});

it("takes a second copy of lines that were already put back for no revert", async () => {
  const [kept, last] = ["a\nb\nc\nd\n", "last\n"];
  expect(await isRevert(kept + last, kept, kept + last, kept + last + last)).toBe(false);
});
