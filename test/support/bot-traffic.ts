/** What CI, a deploy service and a coverage service do after a push. */
export function botTraffic(repo, pr) {
  for (const state of ["pending", "success"])
    for (const context of ["Vercel", "codecov/patch"]) repo.postStatus({ sha: pr.head, context, state });
  repo.postCheckRun({ sha: pr.head, name: "Vercel Preview Comments", conclusion: "success" });
  pr.comment("vercel[bot]", "Building").edit("Ready");
  repo.runWorkflow({ branch: pr.branch, event: "pull_request" });
}
