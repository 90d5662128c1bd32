import { setTimeout as sleep } from "node:timers/promises";
import { GATES } from "../../core/verdict/verdict.js";
import { falseGreens, ledgerFiles } from "./audit.js";

/** How long after a lag's end, with the queue idle, a false green may last. It covers a job's first two retries. */
const GRACE_MS = 15_000;
/** A killed process loses the timers of this many recent events, which is like losing their webhooks. */
const EVENTS_IN_TIMERS = 20;

/** Checks a run while it goes on. Pull requests whose latest webhook was lost are left to the resync. */
export function checkpoints(github, repo, lagMs) {
  const found = { checked: 0, falseGreens: [], shortened: [] };
  const [changed, excused] = [new Set(), new Map()];
  let [recent, files, markersChanged, markersExcused] = [[], new Map(), false, false];

  const pullOf = ({ payload: { pull_request: pull, issue, sha } }) =>
    pull?.number ?? (issue?.pull_request ? issue.number : sha && repo.pulls.find(({ head }) => head === sha)?.number);

  function checkLedger() {
    const now = ledgerFiles(repo);
    for (const [path, text] of files) if (!now.get(path)?.startsWith(text)) found.shortened.push(path);
    files = now;
  }

  return {
    found,
    checkLedger,
    note(event, isLost) {
      const number = pullOf(event);
      if (event.name === "workflow_run") [markersChanged, markersExcused] = [true, isLost];
      if (!number) return;
      recent = [...recent.slice(-EVENTS_IN_TIMERS), number];
      changed.add(number);
      // A later event's job makes up for a lost one, unless the lost one's change may still be hidden from it.
      if (isLost) excused.set(number, github.clock.now() + lagMs);
      else if (excused.get(number) < github.clock.now()) excused.delete(number);
    },
    noteKill() {
      for (const number of recent) excused.set(number, github.clock.now() + lagMs);
    },
    async check({ idle, deliver }, when) {
      await idle();
      // Chance seldom hides a change that takes a pass away, so each check hides one until the App has read past it.
      const green = repo.pulls.find(
        (pr) => pr.state === "open" && pr.result("teamgate/signatures")?.state === "success",
      );
      if (green) {
        github.lags.start("body", { only: green.number, ms: lagMs });
        green.edit({ body: "No signature" });
        changed.add(green.number);
        excused.delete(green.number);
        await deliver(github.outbox.take());
        await idle();
      }
      github.clock.advance(lagMs);
      const gates = GATES.filter((gate) => gate !== "red-marker" || !markersExcused);
      let pulls = repo.pulls.filter(
        ({ number, state }) => state === "open" && !excused.has(number) && (markersChanged || changed.has(number)),
      );
      found.checked += pulls.length;
      for (const end = Date.now() + GRACE_MS; pulls.length > 0; await sleep(pulls.length > 0 ? 1000 : 0)) {
        const isLast = Date.now() > end;
        await idle();
        const wrong = await falseGreens(github, repo, pulls, gates);
        pulls = isLast ? [] : [...new Set(wrong.map(({ pr }) => pr))];
        if (isLast) found.falseGreens.push(...wrong.map(({ pr, why }) => `${when}: #${pr.number} ${why}`));
      }
      checkLedger();
      changed.clear();
      markersChanged = false;
    },
  };
}
