import type { Policy } from "../../../policy/policy.js";
import { GITHUB_ITSELF, type HostedCommit } from "../../../ports/commit.js";

/** Verification speaks for the committer alone, so another account's valid key must not vouch for this author. */
export function isFromUnsignedAccount({ authorLogin, verifiedBy }: HostedCommit, { settings }: Policy): boolean {
  return (
    authorLogin !== null &&
    settings.unsigned.includes(authorLogin) &&
    [authorLogin, GITHUB_ITSELF].includes(verifiedBy ?? "")
  );
}
