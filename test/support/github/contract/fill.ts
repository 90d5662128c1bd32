import type { Json } from "../model/state.js";
import type { Schemas } from "./openapi.js";

type Shape = {
  types: string[];
  properties: Schemas;
  required: string[];
  items?: Json;
  choices: Json[];
  source: Json;
  blanks?: Json;
};

const TEXT: Record<string, string> = {
  uri: "https://github.example/",
  "uri-template": "https://github.example/",
  "date-time": "2020-01-01T00:00:00Z",
  email: "nobody@github.example",
};
const shapes = new WeakMap<object, Shape>();

/** A schema with its reference followed and its `allOf` parts joined. */
function shapeOf(schemas: Schemas, schema: Json): Shape {
  const known = shapes.get(schema);
  if (known) return known;
  if (schema.$ref) return shapeOf(schemas, schemas[schema.$ref]);
  const { type = [], properties, required = [], items, anyOf = [], allOf = [] } = schema;
  const shape: Shape = {
    types: [type].flat(),
    properties: { ...properties },
    required: [...required],
    items,
    choices: anyOf,
    source: schema,
  };
  for (const part of allOf.map((each: Json) => shapeOf(schemas, each))) {
    if (shape.types.length === 0) shape.types = part.types;
    shape.items ??= part.items;
    shape.required.push(...part.required);
    for (const [key, each] of Object.entries(part.properties))
      shape.properties[key] = shape.properties[key] ? { allOf: [shape.properties[key], each] } : each;
  }
  shapes.set(schema, shape);
  return shape;
}

function blank(schemas: Schemas, schema: Json = {}): Json {
  const { types, choices, source } = shapeOf(schemas, schema);
  // A later part may repeat a field's type and leave out its format.
  if (source.allOf && !types.includes("object")) return blank(schemas, Object.assign({}, ...source.allOf));
  if (source.enum) return source.enum.includes(null) ? null : source.enum[0];
  if (choices.length > 0 && !choices.some((each) => each.type === "null")) return blank(schemas, choices[0]);
  if (types.includes("null") || choices.length > 0) return null;
  if (types[0] === "string") return TEXT[source.format] ?? "";
  if (types[0] === "array") return [];
  if (types[0] === "boolean") return false;
  return types[0] === "integer" || types[0] === "number" ? 0 : fill(schemas, schema, {});
}

function fits(schemas: Schemas, schema: Json, value: Json) {
  const { types, properties } = shapeOf(schemas, schema);
  const kind = properties.type?.enum;
  if (types.length > 0 && !types.includes(Array.isArray(value) ? "array" : "object")) return false;
  return !kind || kind.includes(value.type);
}

/** Adds a blank for every required field that the fake has no use for, so that the payloads name only those that matter. */
export function fill(schemas: Schemas, schema: Json, value: Json): Json {
  if (typeof value !== "object" || value === null || typeof schema !== "object") return value;
  const shape = shapeOf(schemas, schema);
  if (shape.choices.length > 0 && shape.required.length === 0)
    return fill(
      schemas,
      shape.choices.find((each) => fits(schemas, each, value)),
      value,
    );
  if (Array.isArray(value)) return value.map((item) => fill(schemas, shape.items, item));
  shape.blanks ??= Object.fromEntries(shape.required.map((key) => [key, blank(schemas, shape.properties[key])]));
  const filled = { ...shape.blanks };
  for (const key in value) if (value[key] !== undefined) filled[key] = fill(schemas, shape.properties[key], value[key]);
  return filled;
}
