import { unique } from "../../../base/lists.js";
import { filterOf, runsOnPush, type Workflow } from "./workflows.js";

const TESTS = /\b(ci|\w*tests?|testing|specs?|e2e|unit)\b/;
/** Ambiguous names. They count as a suite only if the workflow also runs on pull requests. */
const MAY_TEST = /\b(build|checks?|verify|validate|validation)\b/;
/** Work whose failure does not mean that the code is broken, such as a failed deployment. */
const OTHER_WORK = new RegExp(
  String.raw`\b(${[
    "format|fmt|prettier|style|lint|pre commit|spell|typos|links?\\b|licen[sc]e",
    "codeql|security|scorecard|vulnerab|audit|scan|sonar|dependenc|zizmor",
    "cov(erage)?\\b|codecov|bench|perf|eval|fuzz|size",
    "deploy|release|publish|pages|docs?\\b|documentation|docker|image|preview|setup",
  ].join("|")})`,
);
const ON_A_TIMER = /\b(nightly|daily|weekly|scheduled|cron|canary)\b/;
const COVERAGE = /\b(cov(erage)?|codecov|coveralls)\b/;
const TEST_COMMAND =
  /\b(pytest|vitest|jest|tox|rspec|phpunit|ctest|nextest|(npm|pnpm|yarn|bun|deno|go|cargo|make|just|dotnet|mix|swift|mvnw?|gradlew?|bazel)( run)? test)\b/;

/** The names of the workflows that test each push to a branch. */
export function suitesAmong(workflows: readonly Workflow[], branch: string): string[] {
  const suites = workflows.filter((one) => !one.runsTeamgate && runsOnPush(one, branch) && isTestSuite(one));
  return unique(suites.map(({ name }) => name));
}

/** The names of the workflows whose failure is worth an issue but should stop no merge: scheduled ones and coverage. */
export function watchedAmong(workflows: readonly Workflow[], branch: string): string[] {
  const suites = suitesAmong(workflows, branch);
  const isWatched = (one: Workflow): boolean =>
    one.events.has("schedule") || (runsOnPush(one, branch) && COVERAGE.test(wordsOf(one.name)));
  const names = workflows.filter((one) => !one.runsTeamgate && isWatched(one)).map(({ name }) => name);
  return unique(names).filter((name) => !suites.includes(name));
}

function isTestSuite(workflow: Workflow): boolean {
  const { events, jobs, commands } = workflow;
  const name = wordsOf(workflow.name);
  if (ON_A_TIMER.test(name)) return false;
  const checksPulls = events.has("pull_request") || events.has("merge_group");
  // A workflow with a `paths` filter counts only if it is clearly a test suite, as in a monorepo.
  if (filterOf(workflow, "push", "paths")) return namesTests(name) && checksPulls;
  if (namesTests(name)) return true;
  if (OTHER_WORK.test(name)) return false;
  return (
    jobs.map(wordsOf).some(namesTests) ||
    (commands.some((command) => TEST_COMMAND.test(command)) && !OTHER_WORK.test(wordsOf(jobs.join(" ")))) ||
    (checksPulls && MAY_TEST.test(name))
  );
}

/** "Lint and test" names tests. "Test coverage" and "Docs CI" do not. */
function namesTests(name: string): boolean {
  return name.split(/\band\b|[&+,/]/).some((part) => TESTS.test(part) && !OTHER_WORK.test(part));
}

function wordsOf(name: string): string {
  return name.toLowerCase().replace(/[_-]/g, " ");
}
