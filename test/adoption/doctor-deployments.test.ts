import { execaSync } from "execa";
import { expect, it } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { adopted } from "../support/adoption.js";

const LEDGER = "teamgate/ledger";

async function withLedger() {
  const { repo, github, report } = await adopted();
  const write = () => repo.commit(LEDGER, { message: "Record" });
  write();
  const checks = async () => (await report(doctor)).checks.filter(({ check }) => check === "deployments");
  return { repo, github, write, checks };
}

it("warns that Vercel deploys the ledger, with a command that skips that branch alone", async () => {
  const { repo, write, checks } = await withLedger();
  repo.deploy(LEDGER);
  write();
  const [{ state, message, repair }] = await checks();
  expect([state, message]).toEqual(["warning", expect.stringContaining("vercel[bot] made 1 deployment")]);
  const exitOn = (VERCEL_GIT_COMMIT_REF) =>
    execaSync("sh", ["-c", repair.split("to: ")[1]], { env: { VERCEL_GIT_COMMIT_REF }, reject: false }).exitCode;
  expect([exitOn(LEDGER), exitOn("main")]).toEqual([0, 1]);
});

it("names another service, until it has left five ledger commits alone", async () => {
  const { repo, write, checks } = await withLedger();
  repo.deploy(LEDGER, { ref: LEDGER, by: "render[bot]" });
  expect(await checks()).toMatchObject([
    { state: "warning", repair: expect.stringContaining(`exclude the branch ${LEDGER}`) },
  ]);
  for (let count = 0; count < 5; count += 1) write();
  repo.deploy("main");
  expect(await checks()).toMatchObject([{ state: "ok" }]);
});

it("says that it did not check when deployments are hidden", async () => {
  const { github, checks } = await withLedger();
  github.faults.fail("/deployments", { status: 403 });
  expect(await checks()).toMatchObject([{ state: "not-checked" }]);
});
