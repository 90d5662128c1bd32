import { Failure } from "../../core/base/failure.js";
import { oneLine } from "../../core/base/text.js";
import type { RepoContext } from "../../core/context/repo-context.js";
import { requirePull } from "../../core/context/require-pull.js";
import { readOverview } from "../../core/queries/overview.js";
import { commentAsSeat } from "../../core/queries/submit-review.js";
import type { Outcome } from "../cli/command.js";
import { commentingContext } from "../hosted-context.js";

type Posted = Pick<Outcome, "exit" | "text">;

export async function declineOnPull(pull: number, seat: string, ids: string[], reason: string): Promise<Posted> {
  const context = await commentingContext();
  await requirePull(context.repo, pull);
  // The reason is put on one line, so that it cannot hold a second command or another signature.
  return post(context, pull, seat, `/teamgate decline ${ids.join(" ")} ${oneLine(context.redact(reason))}`);
}

/** Comments on `pull`, or else on the marker's tracking issue. */
export async function claimMarker(id: string, seat: string, pull: number | undefined): Promise<Posted> {
  const context = await commentingContext();
  const marker = (await readOverview(context, 0)).markers.find((open) => open.id === id);
  if (!marker)
    throw new Failure("no-marker", `there is no open marker ${id}`, "run teamgate status to list the open markers");
  const thread = pull ?? marker.issue;
  if (!thread)
    throw new Failure(
      "no-pull",
      `marker ${id} has no tracking issue to post the claim on`,
      "name a pull request to post it on",
    );
  return post(context, thread, seat, `/teamgate claim ${id}`);
}

async function post(context: RepoContext, thread: number, seat: string, command: string): Promise<Posted> {
  const { comment } = await commentAsSeat(
    context,
    { thread, seat, vouched: false },
    (signature) => `${command}\n\n${signature}`,
  );
  const url = `${context.about.url}/issues/${thread}#issuecomment-${comment}`;
  return {
    exit: "posted",
    text: `Posted ${url}\nTeamgate adds a thumbs-up once it has run, or replies with why it did not.`,
  };
}
