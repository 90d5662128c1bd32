import { isRetryable } from "../../base/attempt.js";
import { digestOf } from "../../base/digest.js";
import { policyAt, type RepoContext } from "../../context/repo-context.js";
import { loadPolicy } from "../../policy/load-policy.js";

/** A digest of every file that makes up the policy, including inherited ones. */
export async function policyFingerprint(context: RepoContext): Promise<string> {
  if (context.policyError && isRetryable(context.policyError)) throw context.policyError;
  const tip = await context.tipOf(context.about.defaultBranch);
  if (!tip || context.policyError) return digestOf(context.policyError?.message ?? null);
  const source = policyAt(context, () => tip);
  const texts: string[] = [];
  const noted = (name: string, text: string | null): string | null => {
    texts.push(`${name}\n${text}`);
    return text;
  };
  await loadPolicy({
    read: async (path) => noted(path, await source.read(path)),
    readElsewhere: async (repository, path) => noted(repository, await source.readElsewhere(repository, path)),
  });
  return digestOf([context.about.defaultBranch, texts.sort()]);
}
