import { expect, it } from "vitest";
import { resyncStateOf } from "../../app/repository-state.js";
import { MemoryStore } from "../../app/store.js";

it("a resync reads the fingerprints that the last one saved", async () => {
  const state = resyncStateOf(new MemoryStore(), "acme/web", async () => {});
  await state.keep({ policy: "abc" });
  expect(await state.recall()).toEqual({ policy: "abc" });
});

it("a resync reads the fingerprints that an earlier release stored", async () => {
  const store = new MemoryStore();
  await store.write("resync acme/web", "stamps", '{"policy":"abc"}');
  expect(await resyncStateOf(store, "acme/web", async () => {}).recall()).toEqual({ policy: "abc" });
});
