import { randomUUID } from "node:crypto";
import { fill } from "../contract/fill.js";
import { webhookSchema } from "../contract/openapi.js";
import { repoJson, userJson } from "../payloads/accounts.js";
import type { Actor, Json, Repo } from "./state.js";

/** Appends the event that GitHub would send. The payload is taken now, and padded out when first read. */
export function emit(repo: Repo, by: Actor, name: string, build: () => Json) {
  const { world, installation } = repo;
  if (!world.outbox.enabled || repo.parent) return;
  const facts = {
    repository: repoJson(repo),
    sender: userJson(world, by.login),
    installation: installation && { id: installation.id },
    ...build(),
  };
  let payload: Json;
  world.outbox.add({
    id: randomUUID(),
    name,
    action: facts.action,
    byWorkflow: by.kind === "workflow",
    forApp: facts.installation !== undefined && (name.startsWith("installation") || world.app.events.includes(name)),
    get payload() {
      if (payload) return payload;
      const { schema, schemas } = webhookSchema(name, facts.action);
      payload = JSON.parse(JSON.stringify(fill(schemas, schema, facts)));
      return payload;
    },
  });
}
