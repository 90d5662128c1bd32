import { run } from "probot";
import { Failure, messageOf } from "../core/report/failure.js";
import { PlainOctokit } from "./installations.js";
import { readOptions } from "./options.js";
import { startService } from "./service.js";

try {
  // Without credentials Probot serves its registration page instead, and never calls this function.
  await run((probot) => void startService(probot, readOptions(process.env)), { Octokit: PlainOctokit });
} catch (error) {
  console.error(
    `teamgate: ${messageOf(error)}${error instanceof Failure && error.repair ? `\nrepair: ${error.repair}` : ""}`,
  );
  process.exit(2);
}
