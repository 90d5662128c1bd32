import { readDocument } from "../../core/base/documents/read-document.js";
import { Failure, messageOf } from "../../core/base/failure.js";
import { counted, printable } from "../../core/base/strings.js";
import { oneLine } from "../../core/base/text.js";
import { diagnose, type Wanted } from "../../core/local/doctor/diagnose.js";
import { diagnoseLocal } from "../../core/local/doctor/local-gates.js";
import { type Diagnosis, optional, unchecked, warning } from "../../core/local/doctor/rules/diagnosis.js";
import { readWorkflow } from "../../core/local/init/rules/workflows.js";
import type { PosterOptions } from "../../core/local/protect/poster.js";
import * as manifestFormat from "../../schema/generated/app-manifest.js";
import type { DoctorReport } from "../../schema/generated/reports/doctor.js";
import type { Outcome } from "../cli/command.js";
import { connectWithToken, repositoryOn } from "../github.js";
import { hostedContext } from "../hosted-context.js";
import { readOrigin } from "../origin.js";
import { placeOf } from "../place.js";
import { openProject, type Project } from "../project.js";
import { readShipped, shippedWorkflows } from "../shipped.js";
import { findToken } from "../token.js";

const ORDER: readonly Diagnosis["state"][] = ["ok", "not-checked", "warning", "problem"];
const INDENT = 13;

export async function doctor(options: PosterOptions & { repo?: string; local?: boolean }): Promise<Outcome> {
  if (options.local) {
    const project = await openProject();
    return outcomeOf(project.root, await diagnoseProject(project, warning));
  }
  // With --repo, this checkout may belong to another repository. And GitHub can be checked without any checkout.
  const project = options.repo ? null : await openProject().catch(() => null);
  const local = project ? await diagnoseProject(project, optional) : [];
  if (project && !findToken(readOrigin().apiUrl)) {
    process.stderr.write(`${printable(outcomeOf(project.root, local).text)}\n`);
    const repair = "set GITHUB_TOKEN or GH_TOKEN, or pass --local to check only this checkout";
    throw new Failure("token", "GitHub was not checked, because there is no token", repair);
  }
  const api = await connectWithToken(options.repo);
  const checks = await diagnose(await hostedContext(repositoryOn(api)), api, options, wanted());
  // The exit code is about GitHub alone, so that it is the same on a machine that never runs the local gates.
  for (const check of local) checks.push(check.state === "problem" ? { ...check, state: "warning" } : check);
  return outcomeOf(api.name, checks);
}

async function diagnoseProject(project: Project, notSetUp: typeof warning): Promise<Diagnosis[]> {
  try {
    return await diagnoseLocal(placeOf(project), project.policy, notSetUp);
  } catch (error) {
    return [unchecked("local-hooks", messageOf(error), "correct that, and run this again")];
  }
}

function outcomeOf(repository: string, checks: Diagnosis[]): Outcome {
  const count = (state: Diagnosis["state"]): number => checks.filter((check) => check.state === state).length;
  const summary = { problems: count("problem"), warnings: count("warning"), not_checked: count("not-checked") };
  const json: DoctorReport = { schema: { name: "teamgate.doctor", version: 1 }, repository, checks, summary };
  // Print the most serious last, so that they do not scroll out of view.
  const text = [
    ...checks.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state)).flatMap(describe),
    "",
    `${counted(summary.problems, "problem")}, ${counted(summary.warnings, "warning")}, ${summary.not_checked} not checked`,
  ];
  return { exit: summary.problems > 0 ? "problems" : "healthy", text: text.join("\n"), json };
}

function describe({ check, state, message, repair }: Diagnosis): string[] {
  const line = `${state.replace("-", " ").padEnd(INDENT)}${check}: ${oneLine(message)}`;
  return repair ? [line, `${" ".repeat(INDENT)}repair: ${oneLine(repair)}`] : [line];
}

function wanted(): Wanted {
  const manifest = readDocument("app.yml", readShipped("app.yml"), manifestFormat).value;
  const workflow = readWorkflow("teamgate.yml", shippedWorkflows().main);
  if (!manifest || !workflow)
    throw new Failure("threw", "Teamgate's own app.yml or workflow is damaged", "install Teamgate again");
  return { app: { permissions: manifest.default_permissions, events: manifest.default_events }, workflow };
}
