import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { loadFiles, policyFrom } from "../../support/policy.js";
import { TEAM_FILE } from "../../support/team.js";

const TEAM = ".agents/team.yaml";
const SETTINGS = ".github/teamgate.yml";
const SEAT = "{ name: a, role: r, model: M, version: 1 }";
const accepted = (signatures) => [...signatures.accepted.keys()];
const problemsOf = async (files) => (await loadFiles(files)).problems;

describe("the team file", () => {
  const withExtras = () =>
    policyFrom(`format: 1
coordinator: keeper
env: { http_proxy: a, HTTP_PROXY: a }
identity: { since: 0123456e10 }
seats:
  - { name: keeper, role: lead, model: GPT, version: 4.10, vendor: OpenAI, cli: codex, parked: true }
  - { name: dev, role: dev, model: M, version: 1, display: Em, count: 2 }`);

  it("keeps numbers as typed", async () => {
    const { team, commits } = await withExtras();
    expect(team.since).toBe("0123456e10");
    expect(accepted(commits)).toEqual(["Agent: GPT 4.10 · lead", "Agent: Em · dev"]);
  });

  it("makes as many seats as count says", async () => {
    const { team } = await withExtras();
    expect(team.seats.map(({ name, leads, lab }) => [name, leads, lab])).toEqual([
      ["keeper", true, "openai"],
      ["dev", false, null],
      ["dev-2", false, null],
    ]);
  });

  it("notes the old coordinator key, and no other key of TeamCLI's", async () => {
    const { team } = await withExtras();
    expect(team.notes).toEqual([
      "line 2: `coordinator:` still works, but is an older form; put `leads: true` on the lead's seat instead",
    ]);
  });

  it("notes rules that a typo or a lost indent has switched off", async () => {
    const { team } = await policyFrom("format: 1\nidentiy: {}\nforbidden: [a]\noperator: a");
    expect(team.notes.map((note) => note.split(" is ignored")[0])).toEqual([
      "line 2: `identiy:`",
      "line 3: `forbidden:`",
    ]);
  });

  it("may be a check policy", async () => {
    const text = "kind: check-policy\nsigners: [{ display: Em 1, role: dev, model: M, version: 1 }]";
    expect(accepted((await loadFiles({ ".github/policy.yaml": text })).policy.commits)).toEqual(["Agent: Em 1 · dev"]);
  });

  it("is not another tool's policy.yaml", async () => {
    expect(await loadFiles({ ".github/policy.yaml": "rules: [" })).toEqual({ kind: "absent" });
  });

  it("is invalid, not absent, when a check policy is broken", async () => {
    const text = "kind: check-policy";
    expect((await loadFiles({ ".github/policy.yaml": `${text}\nx: [` })).kind).toBe("invalid");
  });

  it("is the first of its three paths", async () => {
    const named = (since) => `format: 1\nkind: check-policy\nidentity: { since: ${since} }`;
    const files = { ".github/policy.yaml": named("c"), ".github/team.yaml": named("b") };
    expect((await loadFiles(files)).policy.team.since).toBe("b");
    expect((await loadFiles({ ...files, [TEAM]: named("a") })).policy.team.since).toBe("a");
  });

  it("uses the general template for commits only", async () => {
    const identity = '{ signature: { template: "By: {model}/{version} ($& {role})" } }';
    const { commits, bodies } = await policyFrom(`format: 1\nseats: [${SEAT}]\nidentity: ${identity}`);
    expect([accepted(commits), accepted(bodies)]).toEqual([["By: M/1 ($& r)"], ["**Agent:** M 1 · r"]]);
  });

  it("takes keys in camel case too", async () => {
    const identity = "{ signature: { pullRequests: { position: anywhere } }, forbiddenPublic: [x] }";
    const { bodies, patterns } = await policyFrom(`format: 1\nidentity: ${identity}`);
    expect([bodies.position, patterns.at(-1).source]).toEqual(["anywhere", "x"]);
  });

  it.each([
    ["CRLF", TEAM_FILE.replaceAll("\n", "\r\n")],
    ["CR", `# The team\n${TEAM_FILE}`.replaceAll("\n", "\r")],
    ["a BOM", `\ufeff${TEAM_FILE}`],
    ["capitals", TEAM_FILE.replace("identity", "Identity").replace("humans", "HUMANS")],
    ["empty keys and lines", `---\n\n${TEAM_FILE.replace("identity:", "identity:\n  since:\n  signature:\n")}\n\n`],
  ])("reads the same with %s", async (_, text) => {
    expect((await policyFrom(text)).team).toEqual((await policyFrom(TEAM_FILE)).team);
  });

  it.each([
    ["", 'line 1: the file has no format; add the line "format: 1"'],
    ["- a", "line 1: the file must be a map"],
    ["format: 2", "line 1: format must be 1"],
    ["format: 1\nFormat: 1", 'line 2: "Format" is given twice'],
    ["format: 1\nidentity:\n  forbiden: []", 'line 3: unknown key "forbiden"; did you mean "forbidden"?'],
    ["format: 1\nidentity:\n  forbidden:\n  - a\n  - (", "line 5: Invalid regular expression"],
    ["format: 1\nidentity:\n  signature: { commits: { exempt: [bot] } }", "must be one of: merge"],
    ['format: 1\nidentity: { signature: { template: "A: {display}" } }', "the template needs {role}"],
    ['format: 1\nidentity: { signature: { template: "A: {model} {role}" } }', "needs {display}, or both"],
    ['format: 1\nidentity: { signature: { template: "A: {display} {role} {x}" } }', "has an unknown {x}"],
    ['format: 1\nidentity: { signature: { template: "by {display} {role}" } }', "for git to read it as a trailer"],
    [`format: 1\nseats:\n- ${SEAT}\n- ${SEAT}`, 'line 4: two seats are named "a"'],
    [TEAM_FILE.replace("google", "google, leads: true"), "line 11: only one seat can lead"],
    ["format: 1\nkind: { toString: 1 }", "line 2: kind must be text"],
    ["f\0o\0", "not UTF-8"],
    [`\`\`\`yaml\n${TEAM_FILE}\`\`\`\n`, "line 1: this is Markdown's code fence"],
    ["format: 1\nproject:\u00a0web\nseats: []", "line 2: there is a no-break space"],
    ["#".repeat(140_000), "larger than 128 KiB"],
    [`a: &a 1\nb:\n${"- *a\n".repeat(1001)}`, "more than 1000 aliases"],
    ["format: 1\nproject: web\n---\nformat: 1\n", "line 3: a second YAML document starts here"],
  ])("is refused with the cause (%#)", async (text, problem) => {
    expect(await problemsOf({ [TEAM]: text })).toEqual([expect.stringContaining(problem)]);
  });
});

it.each(["[]", '["@acme/leads"]', '["ci[bot]"]', "[Alice]\nlogins: { lead: alice }"])(
  "refuses owners: %s, which would leave nobody to approve their correction",
  async (owners) => {
    expect(await problemsOf({ [SETTINGS]: `\nowners: ${owners}` })).toEqual([
      expect.stringContaining("line 2: owners lists nobody who can act"),
    ]);
  },
);

it("keeps the patterns that an invalid team file has, so that their text is still withheld", async () => {
  const loaded = await loadFiles({
    [TEAM]: "format: 2\nidentity: { forbidden: [a+, '(', ''], forbidden_public: [b] }",
  });
  expect(loaded).toMatchObject({ kind: "invalid", forbidden: ["a+", "b"] });
});

it("reports every error of both files at once", async () => {
  const problems = await problemsOf({
    [TEAM]: "format: 1\nidentity:\n  humans: me\n  forbidden: ['[']\nseats:\n  - { name: a, role: r, model: M }",
    [SETTINGS]: "ownres: [a]\npolicies:\n  review-count: many\n  stall-after: soon",
  });
  expect(problems).toEqual([
    `${TEAM}, line 3: identity.humans must be a list`,
    expect.stringContaining(`${TEAM}, line 4: Invalid regular expression`),
    `${TEAM}, line 6: seats[0] needs "version"`,
    `${SETTINGS}, line 1: unknown key "ownres"; did you mean "owners"?`,
    `${SETTINGS}, line 3: policies.review-count must be a whole number`,
    `${SETTINGS}, line 4: policies.stall-after must look like 30m`,
  ]);
});

describe("extends", () => {
  const extending = (own, parent, more = {}) =>
    loadFiles({ [SETTINGS]: `extends: acme/base\n${own}`, [`acme/base:${SETTINGS}`]: parent, ...more });

  it.each([
    ["red-stops-merges", true, false],
    ["red-clears", "manual", "on-green"],
    ["red-retries", 1, 2],
    ["red-admits", "none", "reverts"],
    ["review-count", 2, 1],
    ["review-lab", "other", "any"],
    ["review-floor", "suggestion", "critical"],
    ["closures", "per-change", "lasting"],
    ["stall-after", "45m", "1h"],
    ["review-line", { after: ["docs/**"] }, { after: ["docs/**", "src/**"] }],
    ["accept-with-finding", [], ["lead"]],
    ["batch-interval", "0s", "5m"],
    ["light-check", { budget: "30s" }, { budget: "2m" }],
    ["ack-timeout", "90s", "2m"],
    ["seat-idle", "1m", "2m"],
    ["unknown-threshold", "1m", "2m"],
    ["idle-to-lead", "1m", "2m"],
    ["idle-to-owner", "59m", "1h"],
    ["push-gate-budget", "30s", "1m"],
    ["daily-report", true, false],
    ["hourly-suite", "2h", "off"],
    ["borrow-seat", false, true],
  ])("lets %s be tightened, and notes an attempt to loosen it", async (name, strict, loose) => {
    const set = (value) => `policies: { ${name}: ${JSON.stringify(value)} }`;
    const [tightened, loosened] = [await extending(set(strict), set(loose)), await extending(set(loose), set(strict))];
    expect([tightened.policy.settings.policies[name], tightened.loosened]).toEqual([strict, []]);
    expect(loosened.policy.settings.policies[name]).toEqual(strict);
    expect(loosened.loosened).toEqual([
      `${SETTINGS}, line 2: ${name} is looser than in acme/base, so it is ignored; remove it, or make it at least as strict`,
    ]);
  });

  it("takes an empty review-line for the strictest one", async () => {
    const { policy, loosened } = await extending(
      "policies: { review-line: {} }",
      "policies: { review-line: { after: [a] } }",
    );
    expect([policy.settings.policies["review-line"], loosened]).toEqual([{ after: [] }, []]);
  });

  it("adds up lists that restrict, through several levels", async () => {
    const top = { [`acme/top:${SETTINGS}`]: "forbid: [agent-links]\npolicies: { real-run: [a] }\nowners: [top]" };
    const { policy } = await extending("forbid: []\npolicies: { real-run: [b] }", "extends: acme/top", top);
    expect(policy.settings).toMatchObject({ forbid: ["agent-links"], owners: ["top"] });
    expect(policy.settings.policies["real-run"]).toEqual(["b", "a"]);
  });

  it.each([
    [undefined, "line 1: extends acme/base, whose .github/teamgate.yml is missing or cannot be read"],
    ["extends: ACME/base", "leads back to this file"],
    ["\nbadges: maybe", `acme/base:${SETTINGS}, line 2: badges must be one of`],
  ])("is invalid when the parent is %j", async (parent, problem) => {
    expect((await extending("", parent)).problems).toEqual([expect.stringContaining(problem)]);
  });
});

it("gives a policy or problems with lines, whatever is spliced into either file", async () => {
  const piece = fc.constantFrom(
    ...[
      "\n",
      "  ",
      ": ",
      "- ",
      "[",
      "]",
      "{",
      "}",
      '"',
      "&a ",
      "*a ",
      "<<: ",
      "? ",
      "|\n",
      "~",
      "---\n",
      "\t",
      "\ud800",
    ],
    ...["!!set ", "!!binary ", "!!omap ", "__proto__: ", "toString: ", "kind: ", "signature: ", "%YAML 1.1\n---\n"],
  );
  const edits = fc.array(fc.tuple(fc.nat(600), fc.nat(12), piece), { minLength: 1, maxLength: 4 });
  const settings = "owners: [a]\nlogins: { a: b }\npolicies:\n  review-count: 1\n  stall-after: 5m\n";
  const holds = async ([path, clean], changes) => {
    const splice = (text, [at, cut, insert]) =>
      text.slice(0, at % text.length) + insert + text.slice((at % text.length) + cut);
    const loaded = await loadFiles({ [path]: changes.reduce(splice, clean) });
    if (loaded.kind !== "valid") expect(loaded.problems[0]).toMatch(/^\S+, line [1-9]\d*: \S/);
  };
  const files = fc.constantFrom([TEAM, TEAM_FILE], [SETTINGS, settings]);
  await fc.assert(fc.asyncProperty(files, edits, holds), { seed: 4, numRuns: 500 });
});
