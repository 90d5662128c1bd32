import { accountRoutes } from "./accounts.js";
import { actionRoutes } from "./actions.js";
import { checkRoutes } from "./checks.js";
import { commitRoutes } from "./commits.js";
import { contentRoutes } from "./contents.js";
import { deliveryRoutes } from "./deliveries.js";
import { deploymentRoutes } from "./deployments.js";
import { gitRoutes } from "./git.js";
import { issueRoutes } from "./issues.js";
import { protectionRoutes } from "./protection.js";
import { pullRoutes } from "./pulls.js";
import { registrationRoutes } from "./registration.js";
import { reviewRoutes } from "./reviews.js";

export const ROUTES = [
  accountRoutes,
  actionRoutes,
  checkRoutes,
  commitRoutes,
  contentRoutes,
  deliveryRoutes,
  deploymentRoutes,
  gitRoutes,
  issueRoutes,
  protectionRoutes,
  pullRoutes,
  reviewRoutes,
  registrationRoutes,
].flat();

/** What each route needs of an App or a workflow, as in `"GET /repos/{owner}/{repo}/pulls": "pull_requests:read"`. */
export const ROUTE_PERMISSIONS = {
  ...Object.fromEntries(ROUTES.map(({ name, permission }) => [name, permission])),
  // Each field checks its own.
  "POST /graphql": "none",
};
