interface Assumption {
  says: string;
  /** How to confirm it, if the self-test cannot. */
  byHand?: string;
}

/** What Teamgate assumes about GitHub, and only stand-ins have shown. The manual's table is generated from this. */
const ASSUMPTIONS = {
  results: { says: "Events reach Teamgate, and its permissions let it post all three results" },
  rulesets: { says: "GitHub accepts the rulesets of `protect`, and merges a pull request that passes them" },
  signatures: { says: "A refused commit stops the merge, an admin's too, and a force-pushed repair merges" },
  findings: { says: "A comment is recorded in the locked ledger, and its result replaces a pass on the same commit" },
  "ledger-lock": { says: "Not even an admin can delete the ledger's branch" },
  "red-marker": {
    says: "A failing status on the default branch stops a green pull request, and an admitted fix merges",
  },
  freeze: {
    says: "The App can activate a freeze ruleset with a new required status, which alone stops every merge but the fix",
  },
  "freeze-auto-merge": {
    says: "The freeze ruleset also binds auto-merge and merge groups that have passed, and both go on once it is disabled",
    byHand: "Freeze the branch while a pull request is queued",
  },
  "workflow-rulesets": {
    says: "A workflow's token can never write rulesets",
    byHand: "Ask for `administration: write` in a workflow",
  },
  "free-304": { says: "A conditional request that GitHub answers with 304 costs no quota" },
  etags: {
    says: "An ETag holds for one token only",
    byHand: "Watch an idle App's charged calls as its token is renewed",
  },
  survey: {
    says: "A resync's query costs one point, and any comment or review moves a pull request's `updatedAt`",
    byHand: "Stop the App, comment a command, start it, and watch its charged calls",
  },
  "content-limit": {
    says: "Results may count towards the limit of 500 created items an hour",
    byHand: "Look for rate limits in the App's log during a busy hour",
  },
  "check-run-event": {
    says: "A `check_run` event may not start a workflow",
    byHand: "Fail another App's check on the default branch",
  },
  "rerun-event": {
    says: "The end of a re-run that the Action asked for may start no workflow",
    byHand: "Under `red-retries`, fail a suite once and see whether Teamgate runs when the re-run ends",
  },
  "team-mentions": {
    says: "A team under `notify` is notified only if Teamgate's token can see it",
    byHand: "List a team, turn the branch red, and ask a member",
  },
  "push-times": {
    says: "`contents: read` lets Teamgate see when a branch was pushed to, so that `fix` and `waive` need no hash",
    byHand: "Comment `/teamgate fix R1` on a pull request that was not pushed to for ten minutes",
  },
  forks: { says: "The relay workflow gets a fork's pull request judged", byHand: "Open a pull request from a fork" },
  "merge-queue": { says: "A merge queue waits for the results on its group", byHand: "Queue a pull request" },
  "review-bots": {
    says: "Review bots write the formats that Teamgate reads",
    byHand: "Compare a bot's review with `teamgate findings`",
  },
  registration: { says: "The set-up page registers the App", byHand: "Register it with `teamgate serve`" },
} as const satisfies Record<string, Assumption>;

export type AssumptionId = keyof typeof ASSUMPTIONS;

export function listAssumptions(): (Assumption & { id: string })[] {
  return Object.entries<Assumption>(ASSUMPTIONS).map(([id, assumption]) => ({ id, ...assumption }));
}
