import { createHmac } from "node:crypto";
import type { Json } from "./model/state.js";

export type WebhookEvent = {
  id: string;
  name: string;
  action?: string;
  payload: Json;
  /** Caused by a workflow's token, so it would start no workflow. */
  byWorkflow: boolean;
  /** The App is installed on the repository and subscribes to the event. */
  forApp: boolean;
};

/** One try at handing an event to the App. Status 0 means that it could not be reached. */
export type Delivery = { id: number; event: WebhookEvent; status: number; at: string; redelivery: boolean };

export class Outbox {
  /** While false, no event is made: for setting up, and for long runs. */
  enabled = true;
  events: WebhookEvent[] = [];
  deliveries: Delivery[] = [];
  #tried = new WeakSet<WebhookEvent>();

  #refresh: () => void;

  /** `refresh` finds what real git has pushed, which no call announces. */
  constructor(refresh: () => void) {
    this.#refresh = refresh;
  }

  add(event: WebhookEvent) {
    this.events.push(event);
  }

  noteDelivery(event: WebhookEvent, status: number, at: string) {
    this.deliveries.push({ id: this.deliveries.length + 1, event, status, at, redelivery: this.#tried.has(event) });
    this.#tried.add(event);
  }

  /** Removes and returns the waiting events: all, or those named as in "push" or "pull_request.opened". */
  take(...names: string[]) {
    this.#refresh();
    const wanted = ({ name, action }: WebhookEvent) =>
      names.length === 0 || names.includes(name) || names.includes(`${name}.${action}`);
    const taken = this.events.filter(wanted);
    this.events = this.events.filter((event) => !wanted(event));
    return taken;
  }
}

/** Posts one event, signed as GitHub signs it, and gives the receiver's status. */
export async function deliver(url: string, secret: string, event: WebhookEvent) {
  const body = JSON.stringify(event.payload);
  const headers = {
    "content-type": "application/json",
    "x-github-event": event.name,
    "x-github-delivery": event.id,
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  };
  const response = await fetch(url, { method: "POST", headers, body });
  await response.arrayBuffer();
  return response.status;
}
