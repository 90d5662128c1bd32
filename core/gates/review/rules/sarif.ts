import type { SarifFile } from "../../../../schema/generated/sarif.js";
import { clipped } from "../../../base/strings.js";
import type { FindingInput } from "../../../ledger/events.js";
import { findingInputOf } from "./finding-input.js";

type Run = SarifFile["runs"][number];
type Result = Run["results"][number];
type Component = NonNullable<NonNullable<Run["tool"]>["driver"]>;
type Rule = NonNullable<Component["rules"]>[number];
type ArtifactLocation = NonNullable<NonNullable<Run["artifacts"]>[number]["location"]>;

/** Arguments past this many characters are left out, as a short message can repeat a long one many times. */
const MAX_ARGUMENT_CHARACTERS = 100_000;
const MAX_BASE_DEPTH = 10;

/** A link's target is a related location's number, or a URI. This leaves code such as `rows[i](x)` alone. */
const LINK = /(?<![\w\\])\[((?:\\.|[^[\]\\]){0,1000})\]\((?:\d+|[a-z][a-z\d+.-]*:[^\s()]{0,2000})\)/gi;

/** Leaves out the results that passed, are suppressed, or are no longer there. */
export function reportedResults({ results }: Run): Result[] {
  return results.filter(
    ({ kind = "fail", baselineState, suppressions }) =>
      !["pass", "notApplicable"].includes(kind) &&
      baselineState !== "absent" &&
      !suppressions?.some(({ status = "accepted" }) => status === "accepted"),
  );
}

/** Why the run cannot count as a review, or null if it can. */
export function whyIncomplete(run: Run): string | null {
  const { invocations = [] } = run;
  if (invocations.some(({ executionSuccessful }) => executionSuccessful === false))
    return "says that its tool did not finish";
  const hasError = invocations.some(({ toolExecutionNotifications = [], toolConfigurationNotifications = [] }) =>
    [...toolExecutionNotifications, ...toolConfigurationNotifications].some(({ level }) => level === "error"),
  );
  return hasError && reportedResults(run).length === 0
    ? "has no results and a tool notification of level error, so it is not a clean review"
    : null;
}

/** Level `error` blocks, as it does in GitHub's code scanning. SARIF's default level is `warning`. */
export function findingsOfRun(run: Run, root: string): FindingInput[] {
  return reportedResults(run).map((result) => {
    const { rule, component } = ruleOf(result, run);
    const ruleId = result.ruleId ?? result.rule?.id ?? rule?.id;
    const place = result.locations?.[0]?.physicalLocation;
    const message = messageOf(result, rule, component).trim() || rule?.shortDescription?.text?.trim() || ruleId || "";
    const [first = "", ...rest] = message.split(/\r?\n/);
    return findingInputOf({
      title: first.replace(LINK, (_, label: string) => label.replace(/\\([[\]\\])/g, "$1")),
      body: [...rest, ...(ruleId ? [`Rule: ${ruleId}`] : [])].join("\n"),
      severity: (result.level ?? rule?.defaultConfiguration?.level) === "error" ? "blocking" : "advisory",
      path: place?.artifactLocation && pathOf(place.artifactLocation, run, root),
      line: place?.region?.startLine,
      direction: result.properties?.direction,
      baseline: result.properties?.baseline,
    });
  });
}

/** A result names its rule by id or by index. CodeQL keeps its rules, and so their levels, in extensions. */
function ruleOf(result: Result, { tool = {} }: Run): { rule?: Rule; component?: Component } {
  const { driver = {}, extensions = [] } = tool;
  const id = result.ruleId ?? result.rule?.id;
  const named = extensions[result.rule?.toolComponent?.index ?? -1] ?? driver;
  for (const component of id === undefined ? [] : [named, ...extensions]) {
    const rule = component.rules?.find((one) => one.id === id);
    if (rule) return { rule, component };
  }
  return { rule: named.rules?.[result.ruleIndex ?? result.rule?.index ?? -1], component: named };
}

function messageOf({ message }: Result, rule?: Rule, component?: Component): string {
  const { text, id = "", arguments: values } = message;
  // Many tools do not escape the braces in a message that has no arguments.
  if (text && !values?.length) return text;
  const template = text || rule?.messageStrings?.[id]?.text || component?.globalMessageStrings?.[id]?.text;
  if (!template) return [id, ...(values ?? [])].join(" ");
  let used = 0;
  return template.replace(/\{\{|\}\}|\{(\d+)\}/g, (match, index: string | undefined) => {
    if (index === undefined) return match.charAt(0);
    const value = values?.[Number(index)] ?? match;
    used += value.length;
    return used > MAX_ARGUMENT_CHARACTERS ? match : value;
  });
}

function pathOf(given: ArtifactLocation, run: Run, root: string): string | undefined {
  const location = given.uri ? given : run.artifacts?.[given.index ?? -1]?.location;
  if (!location?.uri) return undefined;
  let [path, { uriBaseId }] = [decoded(location.uri), location];
  for (let depth = 0; uriBaseId && !path.startsWith("/") && depth < MAX_BASE_DEPTH; depth += 1) {
    const base = run.originalUriBaseIds?.[uriBaseId];
    const folder = decoded(base?.uri ?? "").replace(/[^/]$/, "$&/");
    // The topmost base is absolute. If it is outside this checkout, it is where the tool's own checkout was.
    if (base?.uriBaseId || folder.startsWith(`${root}/`)) path = folder + path;
    uriBaseId = base?.uriBaseId;
  }
  return clipped(path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path, 1000);
}

function decoded(uri: string): string {
  return uri
    .replace(/^file:(\/\/)?/, "")
    .replace(/(%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString());
}
