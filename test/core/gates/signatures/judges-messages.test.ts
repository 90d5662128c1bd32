import { Script } from "node:vm";
import fc from "fast-check";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { checkBody, checkCommits, checkPatterns } from "../../../../core/gates/signatures/rules/check.js";
import { commenterOf } from "../../../../core/policy/commenter.js";
import { batchesOf, forbiddenPatterns, RunawayPattern, scan, userPattern } from "../../../../core/policy/patterns.js";
import { redactor } from "../../../../core/policy/redact.js";
import { policyFrom } from "../../../support/policy.js";

const SEATS = 'seats: [{ name: codex, role: code reviewer, model: GPT, version: "6" }]';
const withIdentity = (identity, settings, more = "") =>
  policyFrom(`format: 1\n${more}\n${SEATS}\nidentity: ${JSON.stringify(identity)}`, settings);
const SIGN = "Agent: GPT 6 · code reviewer";
const BOLD = "**Agent:** GPT 6 · code reviewer";
const brief = (violations) => violations.map(({ kind, line }) => `${kind.replace("signature-", "")}${line ?? ""}`);
const check = (policy, message, commit = {}) =>
  checkCommits([{ hash: "1", message, authorEmail: "agents@example.com", parentCount: 1, ...commit }], policy)[0];

it.each([
  ["trailer", `Fix\n\n${SIGN}\n`, []],
  ["trailer", `Fix\r\n\r\n${SIGN} \r\nRefs: 1\r\n\r\n`, []],
  ["trailer", `Fix\n\n${SIGN}\n  hanging`, []],
  ["trailer", `Fix\n\nprose\n${SIGN}\nSigned-off-by: m`, []],
  ["trailer", `Fix\n\nAgent: Other 1 · x\n${SIGN}`, []],
  ["trailer", `Fix\n\n${SIGN}\n\nprose\n\n${SIGN}`, []],
  ["trailer", `Fix\n\nCloses #1\n${SIGN}`, ["in-prose4"]],
  ["trailer", `Fix\n${SIGN}`, ["in-prose2"]],
  ["trailer", `Fix\n\n${SIGN}\nhttps://example.com`, ["in-prose3"]],
  ["trailer", `fix: it\n${SIGN}`, ["misplaced2"]],
  ["trailer", SIGN, ["misplaced1"]],
  ["trailer", `Fix\n\n${SIGN}\n\nCo-authored-by: m`, ["misplaced3"]],
  ["trailer", `Fix\n\n${SIGN}\n\nGenerated with Claude Code`, ["misplaced3"]],
  ["trailer", `Fix\n\n${SIGN}\n\nAgent: Other 1 · x`, ["misplaced3"]],
  ["trailer", "Fix\n\nAgent: GPT 5 · code reviewer\nAgent: GPT 6 · lead", ["unknown3", "unknown4"]],
  ["trailer", `Fix\n\n${SIGN}.`, ["unknown3"]],
  ["trailer", `Fix\n\n ${SIGN}`, ["missing"]],
  ["trailer", `Fix\n\n${SIGN.toLowerCase()}`, ["missing"]],
  ["trailer", "Fix\n\nAgent: GPT 6", ["missing"]],
  ["trailer", "", ["missing"]],
  ["last-line", `Fix\nprose\n${SIGN}\n\n`, []],
  ["last-line", `Fix\n\n${SIGN}\n\nGenerated with Claude Code`, []],
  ["last-line", `Fix\n\nprose\n${SIGN}\nRefs: 1`, ["misplaced4"]],
  ["anywhere", `Fix\n${SIGN}\nprose`, []],
  ["anywhere", `Fix, by ${SIGN}`, ["missing"]],
])("a commit at position %s: %j gives %j", async (position, message, expected) => {
  const policy = await withIdentity({ signature: { commits: { position } } });
  expect(brief(check(policy, message).violations)).toEqual(expected);
});

describe.each([
  ["indentation", `  ${BOLD}`],
  ["no-break spaces", BOLD.replaceAll(" ", "\u00a0")],
  ["a zero-width space", `\u200b${BOLD}`],
  ["colour codes", `\x1b[32m${BOLD}\x1b[0m`],
  ["a lone CR before it", `Done.\r${BOLD}`],
])("a signature with %s", (_, line) => {
  const text = `A change.\n\n${line}`;

  it("is refused, with its line", async () => {
    expect(checkBody(text, await withIdentity({}))).toEqual([
      { kind: "signature-missing", message: expect.stringContaining("line 3 looks like one") },
    ]);
  });

  it("does not make its comment an owner's", async () => {
    const comment = { account: { login: "maintainer", isBot: false }, role: "admin", text, openedByAgent: false };
    expect(commenterOf(comment, await withIdentity({})).actor.as).toBe("account");
  });
});

it.each([
  ["last-line", BOLD, []],
  ["last-line", `Text\n${BOLD}\nmore`, ["misplaced2"]],
  ["last-line", `Text\n\n${SIGN}`, ["missing"]],
  ["last-line", "**Agent:** GPT 7 · lead", ["unknown1"]],
  ["last-line", "", ["missing"]],
  ["trailer", `Text\n\n${BOLD}\nprose\n\nGenerated with Claude Code`, []],
  ["trailer", `${BOLD}\n\nprose`, ["misplaced1"]],
  ["anywhere", `${BOLD}\n\nprose`, []],
])("a body at position %s: %j gives %j", async (position, body, expected) => {
  const policy = await withIdentity({ signature: { pull_requests: { position } } });
  expect(brief(checkBody(body, policy))).toEqual(expected);
});

describe("an exemption", () => {
  const exempting = () => withIdentity({ humans: ["Maintainer@Example.com"] });
  const human = { authorEmail: "MAINTAINER@example.com" };

  it.each([
    ["human", human],
    ["merge", { ...human, parentCount: 3 }],
  ])("lets a %s commit go unsigned", async (exempt, commit) => {
    expect(check(await exempting(), "Fix", commit)).toMatchObject({ exempt, violations: [] });
  });

  it("is not given for a merge's subject alone", async () => {
    const { exempt, violations } = check(await exempting(), "Merge branch 'x'");
    expect([exempt, brief(violations)]).toEqual([null, ["missing"]]);
  });

  it.each([human, { parentCount: 2 }])("does not allow forbidden text: %j", async (commit) => {
    expect(brief(check(await exempting(), "Claude-Session: 1", commit).violations)).toEqual(["forbidden1"]);
  });
});

it("lets its caller excuse a commit from signing, and from nothing else", async () => {
  const commit = { hash: "1", message: "Bump\nClaude-Session: 1", authorEmail: "", parentCount: 1 };
  expect(brief(checkCommits([commit], await withIdentity({}), () => true)[0].violations)).toEqual(["forbidden2"]);
});

it.each([[[]], [null]])("makes merges sign when exempt is %j", async (exempt) => {
  const policy = await withIdentity({ signature: { commits: { exempt } } });
  expect(brief(check(policy, "Merge", { parentCount: 2 }).violations)).toEqual(["missing"]);
});

it("accepts retired seats", async () => {
  const retired = "retired: [{ model: GPT, version: 5.10, role: lead }]";
  expect(check(await withIdentity({}, retired), "Fix\n\nAgent: GPT 5.10 · lead").violations).toEqual([]);
});

it("checks only patterns when there is no team file", async () => {
  expect(brief(check(await policyFrom(null, ""), "Fix\nClaude-Session: 1").violations)).toEqual(["forbidden2"]);
});

it("never quotes a text in a violation's message", async () => {
  const policy = await withIdentity({ forbidden: ["TOP-\\d"] });
  const line = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("", "TOP-1", "Agent: TOP-2 · x", SIGN, "#"));
  const holds = (lines) => {
    for (const { message, line, text } of check(policy, lines.join("\n")).violations) {
      expect(message).not.toMatch(/TOP-\d/);
      if (line) expect(text).toBe(lines.join("\n").split("\n")[line - 1].trimEnd());
    }
  };
  fc.assert(fc.property(fc.array(line), holds), { seed: 3, numRuns: 1000 });
});

describe("forbidden patterns", () => {
  const hits = (text, policy) => checkPatterns(text, policy).map(({ line, message }) => `${line} ${message.slice(30)}`);

  it("are reported by line and then by pattern, each pattern once", async () => {
    const policy = await withIdentity({ forbidden: ["b$", "^Claude-Session:", "a"], forbidden_public: ["b$", "^a"] });
    expect(hits("ab \r\nClaude-Session: b\nA", policy)).toEqual([
      ...["1 /b$/", "1 /a/", "1 /^a/"],
      ...["2 /^Claude-Session:/", "2 /b$/", "2 /a/"],
    ]);
  });

  it("are reported before a missing signature", async () => {
    const policy = await withIdentity({ forbidden: ["b$"] });
    expect(brief(check(policy, "b").violations)).toEqual(["forbidden1", "missing"]);
  });

  it("are tried on one line at a time", async () => {
    expect(hits("a\nb\rClaude-Session: 1", await withIdentity({ forbidden: ["a\\sb"] }))).toEqual([]);
  });

  it("hit exactly the lines that they match one by one", () => {
    const parts = [
      "a",
      "b",
      " ",
      ".",
      "^",
      "$",
      "a*",
      "|",
      "(?:b|^)",
      "(?!.)",
      "(?<!\\s)",
      "[^a]",
      "\\b",
      "\\B",
      "\\w",
    ];
    const source = fc.string({ unit: fc.constantFrom(...parts), minLength: 1, maxLength: 4 });
    const holds = (pattern, text) => {
      const lines = text.split("\n").flatMap((line, at) => (new RegExp(pattern).test(line.trimEnd()) ? [at + 1] : []));
      expect(scan([text], [userPattern(pattern)])[0].map(({ line }) => line)).toEqual(lines);
    };
    fc.assert(fc.property(source, fc.string({ unit: fc.constantFrom(..."ab \r\n") }), holds), {
      seed: 6,
      numRuns: 500,
    });
  });

  it("leave forbidden_public off in a private project", async () => {
    expect(hits("x", await withIdentity({ forbidden_public: ["x"] }, null, "visibility: private"))).toEqual([]);
  });

  it.each([
    ...["claude.ai/code/cse_1", "claude.ai/code/project/chan_1", "claude.ai/share/1", "chatgpt.com/s/1"],
    ...["chatgpt.com/codex/tasks/task_e_1", "chatgpt.com/codex/cloud/tasks/1", "chatgpt.com/share/1"],
    ...["www.cursor.com/agents/bc-1", "cursor.com/agents?id=bc-1", "cursor.com/background-agent?bcId=bc-1"],
    ...[
      "github.com/acme/web/sessions/0123abcd-1",
      "app.devin.ai/sessions/1",
      "a.devinenterprise.com/desktop/session/1",
    ],
    ...["jules.google.com/task/1", "ampcode.com/threads/T-1", "opencode.ai/s/1", "opncd.ai/share/1"],
    "gemini.google.com/share/1",
    ...["claude.ai/chat/0b7e5c1a-1", "chatgpt.com/c/0b7e5c1a-1", "gemini.google.com/app/0b7e5c1a0b7e5c1a"],
  ])("take in %s with agent-links, and only then", async (link) => {
    expect(hits(`See https://${link}`, await withIdentity({}, "forbid: [agent-links]"))).toHaveLength(1);
    expect(hits(`See https://${link}`, await withIdentity({}))).toEqual([]);
  });

  it("leave product links alone", async () => {
    const text =
      "https://claude.ai/code\nhttps://cursor.com/agents\nhttps://github.com/acme/web/tree/main/sessions/a\nhttps://gemini.google.com/app/download";
    expect(hits(text, await withIdentity({}, "forbid: [agent-links]"))).toEqual([]);
  });

  describe("that run past the time limit", () => {
    const slow = () => withIdentity({ forbidden: ["^fine", "(a+)+$", "^also"] });
    const trap = `${"a".repeat(60)}!`;

    it("are stopped and named", async () => {
      const policy = await slow();
      expect(() => checkBody(trap, policy)).toThrow(new RunawayPattern("(a+)+$"));
    });

    it("withhold the whole text", async () => {
      expect(redactor((await slow()).patterns)(`ok\n${trap}`)).toBe("[withheld]");
    });

    it("still work on the next text", async () => {
      const { patterns } = await slow();
      redactor(patterns)(trap);
      expect(redactor(patterns)("ok\nfine then\nok")).toBe("ok\n[withheld]\nok");
    });
  });

  it("give a runaway the whole limit once, and again only after many clean turns", () => {
    const patterns = forbiddenPatterns(["(b+)+$"], []);
    const turns = vi.spyOn(Script.prototype, "runInContext");
    onTestFinished(() => turns.mockRestore());
    const limitFor = (text, own = patterns) => {
      redactor(own)(text);
      return turns.mock.lastCall[1].timeout;
    };
    const trap = `${"b".repeat(60)}!`;
    expect([trap, trap, "ok", "x".repeat(131_072)].map((text) => limitFor(text))).toEqual([500, 25, 25, 250]);
    expect(limitFor("ok", forbiddenPatterns(["^[a-z]+!"], []))).toBe(500);
    expect(Array.from({ length: 200 }, () => limitFor("ok")).at(-1)).toBe(500);
  });

  it("take long histories in several turns, losing nothing", () => {
    const texts = Array.from({ length: 700 }, (_, index) => `${index}`.repeat(300));
    const batches = [...batchesOf(texts, (text) => text)];
    expect(batches.length).toBeGreaterThan(1);
    expect(batches.flat()).toEqual(texts);
  });
});
