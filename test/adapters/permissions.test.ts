import { readFileSync } from "node:fs";
import { Octokit } from "@octokit/rest";
import { build } from "esbuild";
import { expect, it } from "vitest";
import { grants, ROUTE_PERMISSIONS } from "../support/github/index.js";
import { APP_GRANTS, WORKFLOW_PERMISSIONS } from "../support/hosts.js";

const { rest } = new Octokit();
/** Its one write needs `administration`, which an App is granted by hand, and only for `red-freeze: ruleset`. */
const OPTIONAL = "core/adapters/github/rulesets.ts";

/** The routes that any code reachable from an entry point can call, whether or not a scenario gets there. */
async function routesFrom(entry) {
  const options = { bundle: true, write: false, metafile: true, packages: "external", platform: "node", format: "esm" };
  const { metafile } = await build({ entryPoints: [entry], ...options });
  const sources = Object.keys(metafile.inputs).filter(
    (path) => /^(app|action|core\/adapters)\//.test(path) && path !== OPTIONAL,
  );
  const text = sources.map((path) => readFileSync(path, "utf8")).join("\n");
  expect(text, "a raw request would escape this test").not.toMatch(/\.request\(/);
  const methods = [...text.matchAll(/(\w+)\s*\.(\w+)[(,]/g)].map(
    ([, scope, name]) => rest[scope]?.[name]?.endpoint?.DEFAULTS,
  );
  return [...new Set(methods.filter(Boolean).map(({ method, url }) => `${method} ${url}`))];
}

const uncovered = (routes, permissions) =>
  routes.filter(
    (route) =>
      !(route in ROUTE_PERMISSIONS) || (route.includes("/repos/") && !grants(permissions, ROUTE_PERMISSIONS[route])),
  );

it.each([
  ["app/main.ts", APP_GRANTS.permissions],
  ["action/main.ts", WORKFLOW_PERMISSIONS],
])("asks for a permission for every endpoint that %s can call", async (entry, permissions) => {
  const routes = await routesFrom(entry);
  // Only the App posts check runs, though the adapter is shared.
  const called = routes.filter((route) => entry.startsWith("app") || !/^(POST|PATCH) .*check-runs/.test(route));
  expect(called.length).toBeGreaterThan(30);
  expect(uncovered(called, permissions)).toEqual([]);

  // These two are for events and for GitHub itself.
  for (const name of Object.keys(permissions).filter((name) => !["merge_queues", "metadata"].includes(name))) {
    const issuesAndPulls = /issues|pull_requests/.test(name) && { issues: undefined, pull_requests: undefined };
    expect(
      uncovered(called, { ...permissions, [name]: undefined, ...issuesAndPulls }),
      `${name} is needed`,
    ).not.toEqual([]);
  }
});
