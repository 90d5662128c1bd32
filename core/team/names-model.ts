import type { Signer } from "./template.js";

/** Whether a signer is the model that a name or an API id stands for, such as `anthropic/claude-opus-4-8-20260101`. */
export function namesModel(signer: Signer, running: string): boolean {
  return [signer.display, `${signer.model} ${signer.version}`].some((name) => essenceOf(name) === essenceOf(running));
}

/** The words in any order and the numbers in theirs, without a provider, a snapshot's date or a context size. */
function essenceOf(name: string): string {
  const lower = name.toLowerCase();
  const bare = lower.slice(lower.lastIndexOf("/") + 1).replace(/[-@]20\d\d-?\d\d-?\d\d|[[(]\d+[km]\b[^[(]*$/g, "");
  return [...(bare.match(/\p{L}+/gu) ?? []).sort(), ...(bare.match(/\d+/g) ?? [])].join(" ");
}
