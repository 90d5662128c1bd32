import type { IssueUpdated } from "../../../schema/generated/ledger-event.js";
import { digestOf } from "../../base/digest.js";
import type { RepoContext } from "../../context/repo-context.js";
import { Ledger } from "../../ledger/ledger.js";
import { ISSUES_PATH } from "../../ledger/paths.js";
import { ownHeader, transact } from "../../ledger/transact.js";

/** What the issue about one topic should say. */
export interface WantedIssue {
  topic: string;
  /** The result that it reports. Each is shown once, so an issue that a person closed stays closed until the next. */
  source: string;
  commit: string | null;
  title: string;
  body: string;
  open: boolean;
}

export async function lastUpdateOf(ledger: Ledger, topic: string): Promise<IssueUpdated | undefined> {
  const updates = (await ledger.events(ISSUES_PATH)).filter((event) => event.type === "issue.updated");
  return updates.findLast((update) => update.topic === topic);
}

/** Opens, updates or closes the one issue about a topic. After Teamgate has closed it, the topic gets a new one. */
export async function showIssue(context: RepoContext, wanted: WantedIssue): Promise<void> {
  const { threads } = context.repo;
  const { topic, source, commit, title, open } = wanted;
  const last = await lastUpdateOf(new Ledger(context.repo.ledger), topic);
  if (last?.source === source) return;
  const tag = `<!-- teamgate:issue ${digestOf(topic).slice(0, 16)} -->`;
  const body = `${tag}\n${wanted.body}`;
  // An issue may exist already, if a job crashed or lost GitHub's response between opening and recording it.
  const known = last?.open ? last.issue : (await threads.ownIssues()).find((one) => one.body.startsWith(tag))?.number;
  if (known) await threads.updateIssue(known, { body, open });
  const issue = known ?? (open ? await threads.openIssue(title, body) : null);
  if (issue === null) return;

  const saved = await transact(context.repo.ledger, async (ledger) => {
    const current = await lastUpdateOf(ledger, topic);
    if (current?.source === source || (current?.open && current.issue !== issue)) return;
    await ledger.add(ISSUES_PATH, { ...ownHeader(context, commit, source), type: "issue.updated", topic, issue, open });
  });
  // Two workflow runs each opened one.
  if ((await lastUpdateOf(saved, topic))?.issue !== issue) await threads.updateIssue(issue, { open: false });
}
