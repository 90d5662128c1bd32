import { Octokit } from "@octokit/rest";
import { Api, newCache } from "../../core/adapters/github/api.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { repositoryOf } from "../../core/adapters/github/repository.js";

/** The `Api` and the `Repository` for acme/web on the fake, with a person's token. */
export function connectAs(github, login) {
  const log = { debug() {}, info() {}, warn() {}, error() {} };
  const client = new Octokit({ auth: github.userToken(login), baseUrl: github.url, log });
  const api = new Api(withRetries(client, { longestWaitMs: 0 }), "acme/web", newCache());
  return [api, repositoryOf(api, async () => login)];
}

/** Time for the self-test that passes only when it pauses. Each pause hands `runner` the events that `keep` lets by. */
export function steppedTime(github, runner, keep = (_event) => true) {
  let now = Date.now();
  return {
    limitMs: 1000,
    now: () => now,
    async pause(ms) {
      now += ms;
      for (let events = github.outbox.take(); events.length > 0; events = github.outbox.take())
        await runner.handle(events.filter(keep));
    },
  };
}
