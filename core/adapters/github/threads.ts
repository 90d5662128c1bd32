import type { Threads } from "../../ports/threads.js";
import { accountOf } from "./account.js";
import type { Api } from "./api.js";
import { orElse, orMissing } from "./client.js";

export function threadsOf(api: Api, self: () => Promise<string>): Threads {
  const { issues, reactions } = api.rest;
  return {
    comments: (thread) =>
      api.pages("comments", issues.listComments, { issue_number: thread }, (page) =>
        page.map((comment) => ({
          id: comment.id,
          account: accountOf(comment.user),
          body: comment.body ?? "",
          createdAt: comment.created_at,
          // GitHub counts in whole seconds.
          edited: Date.parse(comment.updated_at) - Date.parse(comment.created_at) >= 1000,
          acknowledged: (comment.reactions?.["+1"] ?? 0) > 0,
        })),
      ),

    comment: async (thread, body) => (await issues.createComment({ ...api.where, issue_number: thread, body })).data.id,

    editComment: async (id, body) => {
      await issues.updateComment({ ...api.where, comment_id: id, body });
    },

    deleteComment: async (id) => {
      await orElse([404], null, issues.deleteComment({ ...api.where, comment_id: id }));
    },

    acknowledge: async (id) => {
      await orElse([404], null, reactions.createForIssueComment({ ...api.where, comment_id: id, content: "+1" }));
    },

    hasAcknowledged: async (id) => {
      if (api.recall(`acknowledged ${id}`)) return true;
      const listing = api.pages("reactions", reactions.listForIssueComment, { comment_id: id, content: "+1" }, (page) =>
        page.map(({ user }) => accountOf(user).login),
      );
      const logins: string[] = await orElse([404], [], listing);
      return api.remember(`acknowledged ${id}`, logins.includes(await self()));
    },

    labels: (issue_number) => {
      const ask = (): Promise<string[]> =>
        api.pages("labels", issues.listLabelsOnIssue, { issue_number }, (page) => page.map(({ name }) => name));
      return orElse([410], [], orMissing([], ask));
    },

    addLabels: async (thread, labels) => {
      await issues.addLabels({ ...api.where, issue_number: thread, labels });
    },

    removeLabel: async (thread, name) => {
      await orElse([404], null, issues.removeLabel({ ...api.where, issue_number: thread, name }));
    },

    ownIssues: async () => {
      const listing = api.pages("issues", issues.listForRepo, { creator: await self(), state: "open" }, (page) =>
        page
          .filter(({ pull_request }) => !pull_request)
          .map(({ number, title, body }) => ({ number, title, body: body ?? "", open: true })),
      );
      return orElse([410], [], listing);
    },

    openIssue: async (title, body) =>
      (await orElse([410], null, issues.create({ ...api.where, title, body })))?.data.number ?? null,

    updateIssue: async (number, { open, ...text }) => {
      const state = open === undefined ? undefined : open ? "open" : "closed";
      // It may have been deleted or transferred.
      await orElse([404, 410], null, issues.update({ ...api.where, issue_number: number, ...text, state }));
    },
  };
}
