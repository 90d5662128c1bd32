import type { Policy } from "../../../policy/policy.js";
import { GITHUB_ITSELF, type HostedCommit } from "../../../ports/commit.js";

/**
 * Whether an account listed under `unsigned` wrote the commit. GitHub verifies only the committer, so the key must
 * be that account's or GitHub's own.
 */
export function isFromUnsignedAccount({ authorLogin, verifiedBy }: HostedCommit, { settings }: Policy): boolean {
  return (
    authorLogin !== null &&
    settings.unsigned.includes(authorLogin) &&
    [authorLogin, GITHUB_ITSELF].includes(verifiedBy ?? "")
  );
}
