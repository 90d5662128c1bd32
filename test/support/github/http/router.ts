import { ROUTES } from "../routes/index.js";

const SLASHED = /\{(ref|path|branch|basehead|tree_sha)\}$/;

function patternOf(name: string) {
  const source = name.replace(/\/\{(\w+)\}/g, (part, key) => {
    if (key === "path") return "(?:/(?<path>.*))?";
    if (SLASHED.test(part)) return `/(?<${key}>.+)`;
    return `/(?<${key}>${/_(id|number)$/.test(key) && key !== "workflow_id" ? "\\d+" : "[^/]+"})`;
  });
  return new RegExp(`^${source}$`);
}

// A ref may hold slashes, so "commits/{ref}" has to be tried after "commits/{ref}/status".
const rank = (name: string) => (/\{(ref|branch)\}$/.test(name) && !name.includes("/git/") ? 1 : 0);
const TABLE = ROUTES.toSorted((a, b) => rank(a.name) - rank(b.name)).map((route) => ({
  route,
  pattern: patternOf(route.name),
}));

export function findRoute(method: string, path: string) {
  const line = `${method} ${path}`;
  for (const { route, pattern } of TABLE) {
    const match = pattern.exec(line);
    if (!match) continue;
    const params = Object.entries(match.groups ?? {}).map(([key, value]) => [key, decodeURIComponent(value ?? "")]);
    return { route, params: Object.fromEntries(params) };
  }
  return undefined;
}
