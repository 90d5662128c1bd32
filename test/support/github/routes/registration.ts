import { randomUUID } from "node:crypto";
import { appKeys } from "../http/access.js";
import { route } from "../http/route.js";
import { refuse } from "../model/refusal.js";
import type { Json } from "../model/state.js";
import type { World } from "../model/world.js";
import { appJson } from "../payloads/accounts.js";

const HOUR = 3_600_000;
const codes = new Map<string, { expires: number; webhookSecret: string | null }>();

/** What happens when a browser posts a manifest to `target` and its user agrees. Gives the address it is sent back to. */
export function registerApp(world: World, target: string, manifest: Json, webhookSecret: string | null) {
  if (!manifest.url) refuse(422, '"url" wasn\'t supplied');
  if (/^https?:\/\/(localhost|127\.)/.test(manifest.hook_attributes.url))
    refuse(422, "Hook url is not supported because it isn't reachable over the public Internet");
  if (/^teamgate$/i.test(manifest.name) || manifest.name.length > 34) refuse(422, "Name is not available");
  Object.assign(world.app, { permissions: manifest.default_permissions, events: manifest.default_events });
  const code = randomUUID();
  codes.set(code, { expires: world.clock.now() + HOUR, webhookSecret });
  return `${manifest.redirect_url}?code=${code}&state=${new URL(target).searchParams.get("state")}`;
}

export const registrationRoutes = [
  route("POST /app-manifests/{code}/conversions", "none", ({ world, params }) => {
    const pending = codes.get(params.code);
    codes.delete(params.code);
    if (!pending || pending.expires < world.clock.now()) return refuse(404, "Not Found");
    const [app, dates] = [appJson(world, world.app), { created_at: world.clock.iso(), updated_at: world.clock.iso() }];
    return {
      ...app,
      // The description of this reply is of a kind that blanks cannot be taken from.
      owner: { id: 1, node_id: "E_1", name: "", slug: "", html_url: world.webUrl, avatar_url: world.webUrl, ...dates },
      ...{ permissions: world.app.permissions, events: world.app.events, description: "", external_url: world.webUrl },
      ...{ node_id: "A_1", ...dates },
      pem: appKeys().privateKey.export({ type: "pkcs1", format: "pem" }),
      webhook_secret: pending.webhookSecret,
      client_id: "client",
      client_secret: "client-secret",
    };
  }),
];
