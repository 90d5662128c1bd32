import { Reply, type Request, route } from "../http/route.js";
import { found } from "../model/refusal.js";
import type { Delivery } from "../outbox.js";

const failed = ({ status }: Delivery) => status < 200 || status >= 400;
const deliveryIn = ({ world, params }: Request) =>
  found(world.outbox.deliveries.find(({ id }) => id === Number(params.delivery_id)));

function deliveryJson(delivery: Delivery) {
  const { id, event, status, at, redelivery } = delivery;
  const failure = status === 0 ? "failed to connect to host" : `Invalid HTTP Response: ${status}`;
  return {
    ...{ id, guid: event.id, delivered_at: at, redelivery, event: event.name, action: event.action ?? null },
    ...{ status: failed(delivery) ? failure : "OK", status_code: status },
    ...{ installation_id: event.payload.installation?.id ?? null, repository_id: event.payload.repository?.id ?? null },
  };
}

/** Newest first, for three days, and paged by cursor. */
function listDeliveries({ world, query, linkNext }: Request) {
  const wanted = (delivery: Delivery) =>
    world.clock.now() - Date.parse(delivery.at) < 3 * 86_400_000 &&
    !(delivery.id >= Number(query.cursor)) &&
    (!query.status || failed(delivery) === (query.status === "failure"));
  const all = world.outbox.deliveries.filter(wanted).reverse();
  const page = all.slice(0, Math.min(Number(query.per_page) || 30, 100));
  if (page.length < all.length) linkNext({ cursor: `${page.at(-1)?.id}` });
  return page.map(deliveryJson);
}

export const deliveryRoutes = [
  route("GET /app/hook/deliveries", "jwt", listDeliveries),
  route("GET /app/hook/deliveries/{delivery_id}", "jwt", (r) => ({
    ...deliveryJson(deliveryIn(r)),
    request: { payload: deliveryIn(r).event.payload },
  })),
  route("POST /app/hook/deliveries/{delivery_id}/attempts", "jwt", (r) => {
    r.world.outbox.add(deliveryIn(r).event);
    return new Reply(202, {});
  }),
];
