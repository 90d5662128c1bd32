import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { fileNameOf } from "../../core/local/checks/file-names.js";
import { readQueued } from "../../core/local/checks/sweep-queue.js";
import { Notes } from "../../core/local/system/notes.js";
import { expectExit } from "../support/cli.js";
import { gatedRepo } from "../support/local-checks.js";

const STORED = fileURLToPath(new URL("../fixtures/notes-v1", import.meta.url));
const RED = "fac23d713939d7256c5ef090d4d31315ff35fd7d";
const SWEPT = "a76ccf954a06e7a90a11d9178dce678294841e1f";
const UNFINISHED = "3141112d92d6486018d2d4a0b4512419cfab462a";

function repoWithStoredNotes() {
  const repo = gatedRepo({});
  cpSync(STORED, repo.notes, { recursive: true });
  return repo;
}

it("lists the first release's open markers, and the pass that it left unfinished", async () => {
  const { json } = await repoWithStoredNotes().run(["red", "list", "--json"]);
  const details = ["test/other.test.ts"];
  expect(json.markers).toEqual([
    { name: "hourly-suite/RED", branch: null, commit: RED, details },
    {
      name: "hourly-suite/RED-feat_y",
      branch: "feat/y",
      commit: UNFINISHED,
      details: ["no report: the pass was killed", "stopped at: > unit tests"],
    },
    { name: "hub-sweep/RED-feat_y", branch: "feat/y", commit: SWEPT, details },
  ]);
});

it("clears such a marker, and withdraws the status that waited to be posted for it", async () => {
  const repo = repoWithStoredNotes();
  expect(repo.notesIn("outbox").join()).toContain(RED);
  expectExit(await repo.run(["red", "clear", "hourly-suite/RED", "--reason", "fixed"]), "red-clear.cleared");
  expect(repo.notesIn("outbox").join()).not.toContain(RED);
});

it("reads the first release's queued sweep, and which branch holds a file name", async () => {
  const notes = new Notes(repoWithStoredNotes().notes);
  expect(await readQueued(notes, "feat_y-3141112d92d6-d0e0b780e7e1")).toMatchObject({
    branch: "feat/y",
    commit: UNFINISHED,
    top: "/projects/web",
    files: ["test/good.test.ts", "test/other.test.ts"],
    hubs: ["src/hub.ts (2 direct test importers)"],
  });
  expect([await fileNameOf(notes, "feat_y"), await fileNameOf(notes, "feat/y")]).toEqual([
    expect.stringMatching(/^feat_y~/),
    "feat_y",
  ]);
});
