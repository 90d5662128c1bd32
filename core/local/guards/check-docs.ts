import { isDeepStrictEqual } from "node:util";
import type { DocsPage, ExampleResult } from "../../../schema/generated/reports/guard-docs.js";
import { Failure } from "../../base/failure.js";
import { readExactText, replaceFile } from "../system/disk-files.js";
import type { ExampleRun } from "../system/example-runner.js";
import { type Example, examplesIn, whyNotRunnable, withExamples } from "./rules/examples.js";
import { differenceFrom, transcript } from "./rules/transcript.js";

type RunExample = (fixture: string | null, scripts: readonly string[]) => Promise<ExampleRun>;

export async function checkDocs(run: RunExample, paths: readonly string[], write: boolean): Promise<DocsPage[]> {
  // Read every page first, so that a mistyped name fails before any example runs or any page is rewritten.
  const texts = new Map<string, string>();
  for (const path of paths) {
    const text = await readExactText(path);
    if (text === null) throw new Failure("unreadable", `there is no file ${path}`, "name Markdown files that exist");
    texts.set(path, text);
  }
  const pages: DocsPage[] = [];
  for (const [file, text] of texts) pages.push(await checkPage(run, file, text, write));
  return pages;
}

async function checkPage(run: RunExample, file: string, text: string, write: boolean): Promise<DocsPage> {
  const examples: ExampleResult[] = [];
  const changes: { example: Example; lines: string[] }[] = [];
  for (const example of examplesIn(text)) {
    const { line, fixture, commands } = example;
    const why = whyNotRunnable(example);
    const scripts = commands.map(({ script }) => script);
    const ran: ExampleRun = why ? { kind: "stopped", why } : await run(fixture === "none" ? null : fixture, scripts);
    if (ran.kind === "stopped") {
      examples.push({ line, status: "unrunnable", detail: ran.why });
      continue;
    }
    const lines = transcript(example, ran.results);
    if (isDeepStrictEqual(lines, example.lines)) {
      examples.push({ line, status: "matches", detail: null });
      continue;
    }
    examples.push({ line, status: write ? "updated" : "differs", detail: differenceFrom(example, lines) });
    changes.push({ example, lines });
  }
  if (write && changes.length > 0) {
    if ((await readExactText(file)) !== text)
      throw new Failure(
        "threw",
        `${file} was edited while its examples ran, so it was not rewritten`,
        "run the command again",
      );
    await replaceFile(file, withExamples(text, changes));
  }
  const ok = examples.length > 0 && examples.every(({ status }) => status === "matches" || status === "updated");
  return { file, ok, examples };
}
