export interface Signer {
  display: string;
  role: string;
  model: string;
  version: string;
  /** Lower-cased. Null when the team file does not say. */
  lab: string | null;
}

export type Position = "trailer" | "last-line" | "anywhere";

const PLACEHOLDER = /\{([^{}]*)\}/g;
const FIELDS = ["display", "role", "model", "version"] as const;

export function signerOf(entry: Omit<Signer, "display" | "lab"> & { display?: string; vendor?: string }): Signer {
  const { role, model, version } = entry;
  const lab = entry.vendor?.trim().toLowerCase() || null;
  return { display: entry.display ?? `${model} ${version}`, role, model, version, lab };
}

export function renderSignature(template: string, signer: Signer): string {
  return template
    .replace(PLACEHOLDER, (whole, name) => {
      const field = FIELDS.find((known) => known === name);
      return field ? signer[field] : whole;
    })
    .trimEnd();
}

/** Whether a line is the template with anything in its placeholders. A regular expression would be cubic here. */
export function shapeOf(template: string): (line: string) => boolean {
  const [first = "", ...rest] = template.trimEnd().split(/\{[^{}]*\}/);
  const last = rest.pop() ?? "";
  return (line) => {
    if (!line.startsWith(first) || !line.endsWith(last)) return false;
    let at = first.length;
    for (const literal of rest) {
      const found = line.indexOf(literal, at + 1);
      if (found < 0) return false;
      at = found + literal.length;
    }
    return at < line.length - last.length;
  };
}

/** The longest word of the template's own text. Every signature holds it, however it is indented or wrapped. */
export function keywordOf(template: string): string {
  return template.split(/\{[^{}]*\}|\s/).reduce((longest, word) => (word.length > longest.length ? word : longest));
}

/** Extracts the model's name and the role from a line that matches the template. */
export function parseSignature(template: string, line: string): Pick<Signer, "display" | "role"> {
  const [first = "", ...rest] = template.trimEnd().split(PLACEHOLDER);
  const values = new Map<string | undefined, string>();
  let at = first.length;
  for (let index = 0; index < rest.length; index += 2) {
    const literal = rest[index + 1] ?? "";
    // A model's name may hold the text that follows it, as in `{model} {version}`. A version never does.
    const limit = rest[index] === "model" && rest[index + 2] === "version" ? line.slice(at).search(/(?<=\W)v?\d/) : -1;
    const found = limit > 0 ? line.lastIndexOf(literal, at + limit - 1) : -1;
    const next = found > at ? found : line.indexOf(literal, at + 1);
    const end = index + 2 < rest.length ? next : line.length - literal.length;
    values.set(rest[index], line.slice(at, end));
    at = end + literal.length;
  }
  const display = values.get("display") ?? `${values.get("model")} ${values.get("version")}`;
  return { display, role: values.get("role") ?? "" };
}

export function templateFaults(template: string, asTrailer: boolean): string[] {
  const used = [...template.matchAll(PLACEHOLDER)].map(([, name]) => name);
  const faults = used
    .filter((name) => !FIELDS.some((field) => field === name))
    .map((name) => `has an unknown {${name}}; use {display}, {role}, {model} or {version}`);
  if (!used.includes("role")) faults.push("needs {role}");
  if (!used.includes("display") && !(used.includes("model") && used.includes("version"))) {
    faults.push("needs {display}, or both {model} and {version}");
  }
  if (template.trimEnd().includes("\n")) faults.push("must be one line");
  if (asTrailer && !/^[A-Za-z0-9-]+: /.test(template))
    faults.push('must start with a word and a colon, such as "Agent: ", for git to read it as a trailer');
  return faults.map((fault) => `the template ${fault}`);
}
