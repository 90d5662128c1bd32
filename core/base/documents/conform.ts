export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a path of keys, or undefined. */
export function dig(value: unknown, ...path: readonly string[]): unknown {
  return path.reduce((at, key) => (isRecord(at) && Object.hasOwn(at, key) ? at[key] : undefined), value);
}

/** Undefined for text that is not JSON. */
export function parsedJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Follows a `$ref` inside one schema file. */
export function resolved(schema: unknown, root: object): unknown {
  const ref = dig(schema, "$ref");
  return typeof ref === "string" ? dig(root, ...ref.split("/").slice(1)) : schema;
}

/**
 * Corrects harmless differences before validation: the letter case of keys and enum values, a string of digits where
 * the schema wants a number, and a key with no value.
 */
export function conform(value: unknown, root: object, at: unknown = root): unknown {
  const schema = resolved(at, root);
  if (!isRecord(schema)) return value;
  if (Array.isArray(value)) return value.map((item) => conform(item, root, schema.items ?? null));
  if (isRecord(value)) return conformRecord(value, root, schema);
  if (typeof value === "boolean" && schema.type === "string") return String(value);
  if (typeof value !== "string") return value;
  if (Array.isArray(schema.enum)) return spelling(value, schema.enum);
  const numeric = schema.type === "integer" || schema.type === "number";
  return numeric && /^-?\d+(\.\d+)?$/.test(value) ? Number(value) : value;
}

/** Looks a key up in an object's schema, ignoring case. `wanted` is its value's schema, or null if any will do. */
export function propertyOf(schema: unknown, typed: string): { key: string; wanted: unknown } {
  const properties = dig(schema, "properties");
  const key = spelling(typed, isRecord(properties) ? Object.keys(properties) : []);
  return { key, wanted: dig(properties, key) ?? dig(schema, "additionalProperties") ?? null };
}

function conformRecord(value: Record<string, unknown>, root: object, schema: Record<string, unknown>): unknown {
  const entries = Object.entries(value).flatMap(([typed, item]): [string, unknown][] => {
    const { key, wanted } = propertyOf(schema, typed);
    const absent = item === null && wanted !== false && ![dig(wanted, "type")].flat().includes("null");
    return absent ? [] : [[key, conform(item, root, wanted)]];
  });
  return Object.fromEntries(entries);
}

function spelling(typed: string, known: readonly unknown[]): string {
  const lower = typed.toLowerCase();
  return String(known.find((name) => String(name).toLowerCase() === lower) ?? typed);
}
