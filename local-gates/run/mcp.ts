import { once } from "node:events";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { Failure, messageOf } from "../../core/base/failure.js";
import { printable } from "../../core/base/strings.js";
import { oneLine } from "../../core/base/text.js";
import type { RepoContext } from "../../core/context/repo-context.js";
import { requirePull } from "../../core/context/require-pull.js";
import { readOverview } from "../../core/queries/overview.js";
import { commentAsSeat } from "../../core/queries/submit-review.js";
import manifest from "../../package.json" with { type: "json" };
import type { Outcome } from "../cli/command.js";
import { commentingContext } from "../hosted-context.js";
import { committerOf } from "../signature-policy.js";
import { findings } from "./findings.js";
import { review } from "./review.js";
import { reviewRound, runFinding } from "./round-review.js";
import { todo } from "./todo.js";

const seat = z.string().optional().describe("Your seat in the team file. Default: TEAMGATE_SEAT");
const pr = z.number().int().positive().optional();
const prOrRound = pr.describe("The pull request. Leave it out in a local round");
const finding = z.looseObject({
  title: z.string(),
  severity: z.enum(["blocking", "advisory"]).optional(),
  body: z.string().optional(),
  path: z.string().optional(),
  line: z.number().int().positive().optional(),
});

const TODO = {
  description: "What is left to do on this branch, most urgent first. Call it before you stop.",
  inputSchema: z.object({ seat }),
  annotations: { readOnlyHint: true },
};
const FINDINGS = {
  description: "The review findings of one pull request, or of the open round and the newest pull requests.",
  inputSchema: z.object({ pr }),
  annotations: { readOnlyHint: true },
};
const REVIEW = {
  description: "Post your review of the commit you have read. An empty list of findings approves it.",
  inputSchema: z.object({
    pr: prOrRound,
    seat,
    findings: z.array(finding),
    commit: z.string().optional().describe("The hash you read. Default: the checked-out commit"),
  }),
};
const DECLINE = {
  description: "As the author, say that you will not fix these findings. They stay open, and an owner decides.",
  inputSchema: z.object({
    pr: prOrRound,
    seat,
    findings: z.array(z.string().regex(/^F\d+$/)).min(1),
    reason: z.string().trim().min(1),
  }),
};
const CLAIM = {
  description: "Tell the others that you are repairing a red marker on GitHub, such as R1.",
  inputSchema: z.object({
    marker: z.string().regex(/^R\d+$/),
    seat,
    pr: pr.describe("Where to comment. Default: the marker's issue"),
  }),
};

type Answer = Pick<Outcome, "exit" | "text">;

/** Exits that mean the call did not do what was asked. */
const FAILED = ["refused", "not-counted"];

/** Serves until the host closes standard input. */
export async function mcp(): Promise<Outcome> {
  serveStdio(newServer);
  await once(process.stdin, "close");
  return { exit: "closed", text: "", json: {} };
}

function newServer(): McpServer {
  const server = new McpServer({ name: "teamgate", version: manifest.version });
  server.registerTool("todo", TODO, ({ seat }) => answer(() => todo({ as: seat })));
  server.registerTool("findings", FINDINGS, ({ pr }) => answer(() => findings(pr, { limit: 20 })));
  server.registerTool("review", REVIEW, (input) => answer(() => postReview(input)));
  server.registerTool("decline", DECLINE, (input) => answer(() => decline(input)));
  server.registerTool("claim", CLAIM, (input) => answer(() => claim(input)));
  return server;
}

async function postReview({ pr, seat, commit, findings }: z.infer<typeof REVIEW.inputSchema>): Promise<Answer> {
  const flags = { as: seatOf(seat), commit, findings: { json: JSON.stringify(findings) } };
  return pr === undefined ? reviewRound(flags) : review({ ...flags, pr });
}

async function decline({ pr, seat, findings, reason }: z.infer<typeof DECLINE.inputSchema>): Promise<Answer> {
  const as = seatOf(seat);
  if (pr === undefined) return runFinding("decline", findings, { as, reason });
  const context = await commentingContext();
  await requirePull(context.repo, pr);
  // The reason is put on one line, so that it cannot hold a second command or another signature.
  return post(context, pr, as, `/teamgate decline ${findings.join(" ")} ${oneLine(context.redact(reason))}`);
}

async function claim({ marker: id, seat, pr }: z.infer<typeof CLAIM.inputSchema>): Promise<Answer> {
  const as = seatOf(seat);
  const context = await commentingContext();
  const marker = (await readOverview(context, 0)).markers.find((open) => open.id === id);
  if (!marker)
    throw new Failure("no-marker", `there is no open marker ${id}`, "run teamgate status to list the open markers");
  const thread = pr ?? marker.issue;
  if (thread) return post(context, thread, as, `/teamgate claim ${id}`);
  const message = `marker ${id} has no tracking issue to post the claim on`;
  throw new Failure("no-pull", message, "name a pull request to post it on");
}

async function post(context: RepoContext, thread: number, seat: string, command: string): Promise<Answer> {
  const signed = (signature: string): string => `${command}\n\n${signature}`;
  const { comment } = await commentAsSeat(context, { thread, seat, vouched: false }, signed);
  const url = `${context.about.url}/issues/${thread}#issuecomment-${comment}`;
  const text = `Posted ${url}\nTeamgate adds a thumbs-up once it has run, or replies with why it did not.`;
  return { exit: "posted", text };
}

function seatOf(given: string | undefined): string {
  const name = committerOf(given).seat;
  if (name) return name;
  throw new Failure("seat", "no seat was named", "pass your name in the team file as seat, or set TEAMGATE_SEAT");
}

async function answer(work: () => Promise<Answer>): Promise<CallToolResult> {
  const { exit, text } = await work().catch((error: unknown) => {
    const repair = error instanceof Failure && error.repair ? `\nrepair: ${error.repair}` : "";
    return { exit: "refused", text: messageOf(error) + repair };
  });
  return { content: [{ type: "text", text: printable(text) }], isError: FAILED.includes(exit) };
}
