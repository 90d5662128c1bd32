import { type CommitSpec, writeCommit } from "./dsl/commit-spec.js";
import { FakeRepo } from "./dsl/fake-repo.js";
import { appKeys } from "./http/access.js";
import { type Limits, RateLimits } from "./http/rate-limits.js";
import { ApiServer } from "./http/server.js";
import { renameAccount } from "./model/renames.js";
import { type Repo, user } from "./model/state.js";
import { type AppOptions, World } from "./model/world.js";
import { deliver, type WebhookEvent } from "./outbox.js";
import { registerApp } from "./routes/registration.js";

export { faultInWebhook } from "./contract/validate.js";
export type { CommitSpec } from "./dsl/commit-spec.js";

export { grants } from "./http/access.js";

export type { WebhookEvent } from "./outbox.js";
export { ROUTE_PERMISSIONS } from "./routes/index.js";

export type FakeGitHubOptions = {
  app?: AppOptions;
  webhookSecret?: string;
  /** True for the documented limits, or the ones to change. Off by default. */
  rateLimits?: boolean | Partial<Limits>;
  /** Check requests and replies against GitHub's OpenAPI description. On by default. */
  contract?: boolean;
  /** Keep every call, not only the counts. On by default. */
  record?: boolean;
  now?: string | number | Date;
  port?: number;
};

export type RepoOptions = Pick<CommitSpec, "files" | "message" | "author"> &
  Partial<
    Pick<Repo, "private" | "hasIssues" | "hasCommitComments" | "defaultBranch" | "collaborators" | "settings">
  > & {
    installed?: boolean;
    empty?: boolean;
  };

export async function startFakeGitHub(options: FakeGitHubOptions = {}) {
  const { webhookSecret = "fake-webhook-secret", contract = true, record = true } = options;
  const world = new World(options.app, options.now);
  const server = new ApiServer(world, new RateLimits(world.clock, options.rateLimits), contract);
  server.calls.recording = record;
  await server.listen(options.port);
  const { url, clock, outbox, app, lags } = world;
  const { calls, faults, violations, limits } = server;
  const privateKey = () => appKeys().privateKey.export({ type: "pkcs1", format: "pem" }).toString();

  return {
    ...{ url, webUrl: world.webUrl, app, webhookSecret, clock, outbox, calls, faults, lags, violations, limits },
    get privateKey() {
      return privateKey();
    },
    /** The environment that points Probot here. */
    get appEnv() {
      return {
        APP_ID: `${app.id}`,
        PRIVATE_KEY: privateKey(),
        WEBHOOK_SECRET: webhookSecret,
        GHE_HOST: new URL(url).host,
        GHE_PROTOCOL: "http",
      };
    },
    createRepo: (fullName: string, repoOptions?: RepoOptions) => createRepo(world, fullName, repoOptions),
    /** Plays the browser's visit to GitHub with an App's manifest, and gives the address that it returns to. */
    registerApp: (target: string, manifest: object, secret: string | null = webhookSecret) =>
      registerApp(world, target, manifest, secret),
    userToken: (login: string) => world.issueToken("ghp", user(world.account(login).login)),
    /** Sends the App its share of these events, by default all that wait, in order. Gives the statuses it answered. */
    async deliver(to: string, events: WebhookEvent[] = outbox.take()) {
      const statuses = [];
      for (const event of events.filter(({ forApp }) => forApp)) {
        const status = await deliver(to, webhookSecret, event);
        if (record || status >= 400) outbox.noteDelivery(event, status, clock.iso());
        statuses.push(status);
      }
      return statuses;
    },
    /** The App never gets these events, and GitHub lists them among its failed deliveries. */
    failDeliveries(events: WebhookEvent[] = outbox.take(), status = 502) {
      for (const event of events) if (event.forApp) outbox.noteDelivery(event, status, clock.iso());
    },
    accountId: (login: string) => world.account(login).id,
    renameAccount: (from: string, to: string) => renameAccount(world, from, to),
    /** Every installation token given out so far answers 401 from now on. */
    revokeTokens() {
      for (const [token, { kind }] of world.tokens) if (kind === "installation") world.tokens.delete(token);
    },
    close: () => server.close(),
  };
}

function createRepo(world: World, fullName: string, options: RepoOptions = {}) {
  const {
    files = { "README.md": `# ${fullName}\n` },
    message = "Start the project",
    author,
    installed = true,
    empty,
    ...fields
  } = options;
  const repo = world.addRepo(fullName, { collaborators: { maintainer: "admin", agents: "write" }, ...fields });
  if (!empty)
    repo.refs.set(
      `refs/heads/${repo.defaultBranch}`,
      writeCommit(repo, repo.defaultBranch, undefined, { files, message, author }, "maintainer"),
    );
  if (installed) world.install(repo);
  return new FakeRepo(repo);
}
