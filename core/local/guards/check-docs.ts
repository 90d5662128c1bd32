import { isDeepStrictEqual } from "node:util";
import type { DocsPage, ExampleResult } from "../../../schema/generated/reports/guard-docs.js";
import { Failure } from "../../base/failure.js";
import { readExactText, replaceFile } from "../system/disk-files.js";
import { type Example, examplesIn, withExamples } from "./rules/examples.js";
import { differenceFrom, transcript } from "./rules/transcript.js";
import { type ExampleOptions, runExample } from "./run-example.js";

export interface DocsOptions extends ExampleOptions {
  write: boolean;
  /** Called before each example runs. */
  onExample(): void;
}

export async function checkDocs(paths: readonly string[], options: DocsOptions): Promise<DocsPage[]> {
  // Read every page first, so that a mistyped name fails before any example runs or any page is rewritten.
  const texts = new Map<string, string>();
  for (const path of paths) {
    const text = await readExactText(path);
    if (text === null) throw new Failure("unreadable", `there is no file ${path}`, "name Markdown files that exist");
    texts.set(path, text);
  }
  const pages: DocsPage[] = [];
  for (const [file, text] of texts) pages.push(await checkPage(file, text, options));
  return pages;
}

async function checkPage(file: string, text: string, options: DocsOptions): Promise<DocsPage> {
  const examples: ExampleResult[] = [];
  const changes: { example: Example; lines: string[] }[] = [];
  for (const example of examplesIn(text)) {
    const { line } = example;
    options.onExample();
    const ran = await runExample(example, options);
    if ("why" in ran) {
      examples.push({ line, status: "unrunnable", detail: ran.why });
      continue;
    }
    const lines = transcript(example, ran);
    if (isDeepStrictEqual(lines, example.lines)) {
      examples.push({ line, status: "matches", detail: null });
      continue;
    }
    examples.push({ line, status: options.write ? "updated" : "differs", detail: differenceFrom(example, lines) });
    changes.push({ example, lines });
  }
  if (options.write && changes.length > 0) {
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
