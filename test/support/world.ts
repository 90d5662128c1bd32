import { describe, expect, onTestFinished } from "vitest";
import { startFakeGitHub } from "./github/index.js";
import { APP_GRANTS, runStep, startApp, startWorkflows } from "./hosts.js";
import { signedCommit, signedText, TEAM_FILE } from "./team.js";

export const [SIGNATURES, REVIEW, RED_MARKER] = ["teamgate/signatures", "teamgate/review", "teamgate/red-marker"];

/** Runs the same scenarios through the App and through the Action. */
export function throughBoth(name, scenarios) {
  for (const host of ["App", "Action"])
    describe(`${name}, through the ${host}`, () => scenarios((options) => openWorld(host, options), host));
}

/** A gated repository on the fake. `team: null` leaves the team file out. */
export async function openWorld(
  host,
  { team = TEAM_FILE, settings, files, repo: repoOptions, github: githubOptions, env } = {},
) {
  const github = await startFakeGitHub({ app: APP_GRANTS, ...githubOptions });
  const policy = {
    ...(team && { ".github/team.yaml": team }),
    ...(settings !== undefined && { ".github/teamgate.yml": settings }),
  };
  const repo = github.createRepo("acme/web", {
    files: { "README.md": "# Web\n", ...policy, ...files },
    ...repoOptions,
  });
  repo.require("main", [SIGNATURES, REVIEW, RED_MARKER]);
  github.outbox.take();
  const runner = host === "App" ? await startApp(github, env) : startWorkflows(github, repo);
  onTestFinished(async () => {
    await runner.stop();
    await github.close();
    expect(github.violations).toEqual([]);
  });

  /** Hands over every pending event, and those that this causes, until all is quiet. */
  const settle = async () => {
    for (let rounds = 0, events = github.outbox.take(); events.length > 0; events = github.outbox.take()) {
      expect(++rounds, "Teamgate keeps answering its own events").toBeLessThan(20);
      await runner.handle(events);
    }
  };
  let branches = 0;

  return {
    github,
    repo,
    runner,
    settle,
    /** Opens a pull request that a seat signed, and settles. */
    async open({ seat = "claude", files, ...spec } = {}) {
      const head = spec.head ?? `feature-${++branches}`;
      const commits = [
        { message: signedCommit(`Work on ${head}`, seat), files: files ?? { [`src/${head}.ts`]: "export {};\n" } },
      ];
      const pr = repo.openPull({ head, body: signedText("A change.", seat), commits, ...spec });
      await settle();
      return pr;
    },
    /** Comments and settles. `who` is a seat, which speaks from the account `agents`, or a login. */
    async say(thread, who, text) {
      const isSeat = TEAM_FILE.includes(`name: ${who},`);
      const comment = thread.comment(isSeat ? "agents" : who, isSeat ? signedText(text, who) : text);
      await settle();
      return comment;
    },
    /** What the timer or the schedule does. */
    async resync() {
      if (host === "Action") await runStep(github, repo, { name: "schedule", payload: {} });
      else
        await runner.service.queue.add({
          installation: repo.installationId,
          repository: repo.fullName,
          job: { kind: "resync" },
        });
      await runner.service?.queue.idle();
      await settle();
    },
    /** A gate's headline, explanation and commands, wherever this host puts them. */
    explanation(pr, gate) {
      const { title, summary } = pr.result(gate);
      return host === "App"
        ? `${title}\n${summary ?? ""}`
        : `${title}\n${runner.runs.findLast(({ report }) => report?.pull === pr.number).summary}`;
    },
    /** Every event in the ledger. */
    events: () =>
      (repo.tip("teamgate/ledger") ? repo.paths("teamgate/ledger") : [])
        .filter((path) => path.endsWith(".jsonl"))
        .flatMap((path) =>
          repo
            .read("teamgate/ledger", path)
            .split("\n")
            .filter(Boolean)
            .map((line) => JSON.parse(line)),
        ),
  };
}

/** The text of Teamgate's replies on a thread. */
export const replies = (thread) =>
  thread.comments.map(({ body }) => body).filter((body) => /^<!-- teamgate:(reply|postponed)/.test(body));
