import { route } from "../http/route.js";
import { userJson } from "../payloads/accounts.js";

export const deploymentRoutes = [
  route("GET ~/deployments", "deployments:read", ({ repo, query, page }) => {
    const wanted = repo.deployments.filter((each) =>
      (["sha", "ref", "environment"] as const).every((field) => (query[field] ?? each[field]) === each[field]),
    );
    return page(wanted.reverse()).map(({ login, created, ...fields }) => ({
      ...{ ...fields, task: "deploy", payload: {}, created_at: created, updated_at: created },
      creator: userJson(repo.world, login),
    }));
  }),
];
