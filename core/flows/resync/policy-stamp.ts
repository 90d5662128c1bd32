import { digestOf } from "../../review/change.js";
import { isPassing } from "../attempt.js";
import { loadPolicy } from "../load-policy.js";
import { policyAt, type Site } from "../site.js";

/** Names the text of every file that the policy is made of, inherited ones included. */
export async function policyStamp(site: Site): Promise<string> {
  if (site.broken && isPassing(site.broken)) throw site.broken;
  const tip = await site.tipOf(site.about.defaultBranch);
  if (!tip || site.broken) return digestOf(site.broken?.message ?? null);
  const source = policyAt(site, () => tip);
  const texts: string[] = [];
  const noted = (name: string, text: string | null): string | null => {
    texts.push(`${name}\n${text}`);
    return text;
  };
  await loadPolicy({
    read: async (path) => noted(path, await source.read(path)),
    readElsewhere: async (repository, path) => noted(repository, await source.readElsewhere(repository, path)),
  });
  return digestOf([site.about.defaultBranch, texts.sort()]);
}
