import { Ajv } from "ajv";
import formats from "ajv-formats";
import type { Json } from "../model/state.js";
import type { WebhookEvent } from "../outbox.js";
import { type Schemas, webhookSchema } from "./openapi.js";

const OPTIONS = {
  strict: false,
  logger: false,
  validateSchema: false,
  meta: false,
  inlineRefs: false,
  code: { optimize: false },
} as const;
const validators = new WeakMap<Schemas, Ajv>();
/** Parameters arrive as text, so they have a validator of their own that converts them. */
const parameters = formats.default(new Ajv({ ...OPTIONS, coerceTypes: true }));

function validatorFor(schemas: Schemas) {
  const known = validators.get(schemas);
  if (known) return known;
  const ajv = formats.default(new Ajv(OPTIONS));
  // GitHub's own bots have addresses, such as "name[bot]@...", that the standard format refuses.
  ajv.addFormat("email", /@/);
  for (const [name, schema] of Object.entries(schemas)) ajv.addSchema(schema, name);
  validators.set(schemas, ajv);
  return ajv;
}

function explain(ajv: Ajv, schema: Json, value: Json) {
  if (ajv.validate(schema, value)) return undefined;
  return ajv.errors
    ?.slice(0, 6)
    .map((error) => `${error.instancePath} ${error.message} ${JSON.stringify(error.params)}`)
    .join(";");
}

/** Each gives what is wrong with the value, or undefined. A schema is compiled when first used. */
export const faultIn = (schemas: Schemas, schema: Json, value: Json) => explain(validatorFor(schemas), schema, value);

export function faultInParameters(schemas: Schemas, schema: Json, values: Record<string, string>) {
  for (const [name, each] of Object.entries<Json>(schema.properties))
    if (each.$ref) schema.properties[name] = schemas[each.$ref];
  return explain(parameters, schema, { ...values });
}

export function faultInWebhook({ name, action, payload }: WebhookEvent) {
  const { schema, schemas } = webhookSchema(name, action);
  return faultIn(schemas, schema, payload);
}
