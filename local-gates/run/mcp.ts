import { once } from "node:events";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";
import { Failure, messageOf } from "../../core/base/failure.js";
import { printable } from "../../core/base/strings.js";
import manifest from "../../package.json" with { type: "json" };
import type { Outcome } from "../cli/command.js";
import { findings } from "./findings.js";
import { review } from "./review.js";
import { reviewRound, runFinding } from "./round-review.js";
import { claimMarker, declineOnPull } from "./seat-command.js";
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
const READ_ONLY = { readOnlyHint: true };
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
  server.registerTool(
    "todo",
    {
      description: "What is left to do on this branch, most urgent first. Call it before you stop.",
      inputSchema: z.object({ seat }),
      annotations: READ_ONLY,
    },
    (input) => answer(() => todo({ as: input.seat })),
  );
  server.registerTool(
    "findings",
    {
      description: "The review findings of one pull request, or of the open round and the newest pull requests.",
      inputSchema: z.object({ pr }),
      annotations: READ_ONLY,
    },
    (input) => answer(() => findings(input.pr, { limit: 20 })),
  );
  server.registerTool(
    "review",
    {
      description: "Post your review of the commit you have read. An empty list of findings approves it.",
      inputSchema: z.object({
        pr: prOrRound,
        seat,
        findings: z.array(finding),
        commit: z.string().optional().describe("The hash you read. Default: the checked-out commit"),
      }),
    },
    ({ pr, seat, commit, findings }) =>
      answer(() => {
        const flags = { as: seatOf(seat), commit, findings: { json: JSON.stringify(findings) } };
        return pr === undefined ? reviewRound(flags) : review({ ...flags, pr });
      }),
  );
  server.registerTool(
    "decline",
    {
      description: "As the author, say that you will not fix these findings. They stay open, and an owner decides.",
      inputSchema: z.object({
        pr: prOrRound,
        seat,
        findings: z.array(z.string().regex(/^F\d+$/)).min(1),
        reason: z.string().trim().min(1),
      }),
    },
    ({ pr, seat, findings, reason }) =>
      answer(() =>
        pr === undefined
          ? runFinding("decline", findings, { as: seatOf(seat), reason })
          : declineOnPull(pr, seatOf(seat), findings, reason),
      ),
  );
  server.registerTool(
    "claim",
    {
      description: "Tell the others that you are repairing a red marker on GitHub, such as R1.",
      inputSchema: z.object({
        marker: z.string().regex(/^R\d+$/),
        seat,
        pr: pr.describe("Where to comment. Default: the marker's issue"),
      }),
    },
    ({ marker, seat, pr }) => answer(() => claimMarker(marker, seatOf(seat), pr)),
  );
  return server;
}

function seatOf(given: string | undefined): string {
  const name = (given ?? process.env.TEAMGATE_SEAT)?.trim();
  if (name) return name;
  throw new Failure("seat", "no seat was named", "pass your name in the team file as seat, or set TEAMGATE_SEAT");
}

async function answer(work: () => Promise<Pick<Outcome, "exit" | "text">>): Promise<CallToolResult> {
  const { exit, text } = await work().catch((error: unknown) => {
    const repair = error instanceof Failure && error.repair ? `\nrepair: ${error.repair}` : "";
    return { exit: "refused", text: messageOf(error) + repair };
  });
  return { content: [{ type: "text", text: printable(text) }], isError: FAILED.includes(exit) };
}
