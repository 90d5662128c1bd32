# Picks up lost events, stalled authors and changes to the policy. After 60 days without activity in a public
# repository, GitHub disables a workflow that has a schedule, for all its triggers. So this one has no other.
name: Teamgate schedule

on:
  schedule:
    - cron: "17 * * * *"

permissions:
  actions: write # To re-run failed jobs, for red-retries. Without that setting, read is enough.
  checks: read
  contents: write
  issues: write
  pull-requests: write
  statuses: write

concurrency: teamgate-resync

jobs:
  teamgate:
    runs-on: ubuntu-latest
    steps:
      - id: teamgate
        uses: <owner>/teamgate@v0
        with:
          fail: false
