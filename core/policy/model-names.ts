import type { Signer } from "./template.js";

type Named = Pick<Signer, "display" | "model" | "version">;

/** Whether a signer is the model that a name or an API id stands for, such as `anthropic/claude-opus-4-8-20260101`. */
export function namesModel(signer: Named, running: string): boolean {
  return [signer.display, `${signer.model} ${signer.version}`].some((name) => isSameModel(name, running));
}

export function isSameModel(one: string, other: string): boolean {
  return comparableName(one) === comparableName(other);
}

/** Whether a name is the signer's model in any version. `GPT 7` is a version of `GPT 6`, and `GPT 6 mini` is not. */
export function isVersionOf(signer: Named, name: string): boolean {
  return familiesOf(signer).has(familyOf(name));
}

export function familiesOf({ model, display, version }: Named): Set<string> {
  return new Set([model, display, `${model} ${version}`].map(familyOf));
}

/** `5.1` for `claude-opus-5-1-20260101`. */
export function versionIn(name: string): string {
  return (withoutExtras(name).match(/\d+\p{L}*/gu) ?? []).join(".");
}

/** A key for comparing names, in which the order of words is ignored and the order of numbers is not. */
function comparableName(name: string): string {
  const text = withoutExtras(name);
  return [...wordsOf(text), ...(text.match(/\d+/g) ?? [])].join(" ");
}

/** A model's name without its version. */
export function familyOf(name: string): string {
  return wordsOf(withoutExtras(name).replace(/(\bv)?\d[\p{L}\d.]*/gu, " ")).join(" ");
}

function wordsOf(text: string): string[] {
  return (text.match(/\p{L}+/gu) ?? []).sort();
}

/** Without a provider, a snapshot's date or a context size. */
function withoutExtras(name: string): string {
  const lower = name.toLowerCase();
  return lower.slice(lower.lastIndexOf("/") + 1).replace(/[-@]20\d\d-?\d\d-?\d\d|[[(]\d+[km]\b[^[(]*$/g, "");
}
