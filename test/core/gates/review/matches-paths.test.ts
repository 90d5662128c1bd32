import { expect, it } from "vitest";
import { pathMatcherOf } from "../../../../core/base/globs.js";

it.each([
  ["docs/a\nb.md", true],
  ["docs/a\rb/c.md", true],
  ["src/a.ts\ndocs/b.md", false],
  ["docs\n/a.md", false],
  ["docs/rules/a\nb.md", false],
  ["README.md\n", false],
])("takes the line break in %j for part of the name, so that it matches: %s", (path, expected) => {
  expect(pathMatcherOf(["docs", "README.md", "!docs/rules"])(path)).toBe(expected);
});

it.each(["", "/", "./"])("matches a name with brackets in it after the prefix %j", (prefix) => {
  const path = "app/(shop)/a.ts";
  expect(pathMatcherOf([`${prefix}${path}`])(path)).toBe(true);
  expect(pathMatcherOf(["app", `!${prefix}${path}`])(path)).toBe(false);
});
