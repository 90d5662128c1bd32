# Copy this to .github/workflows/, and require the three teamgate/ statuses, not this job.
name: Teamgate

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, closed, ready_for_review]
  pull_request_review:
  pull_request_review_comment:
    types: [created, edited]
  issue_comment:
    types: [created, edited]
  merge_group:
  # Your integration branches, for the audit of pushes that went round the gates.
  push:
    branches: [main]
  # Results from other CI services. Workflows cause neither event.
  check_run:
    types: [completed]
  status:
  workflow_run:
    # Your suites' workflows, and the relay that forks and Dependabot need.
    workflows: [CI, Teamgate relay]
    types: [completed]
  # Picks up lost events, stalled authors and changes to the policy.
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:

permissions:
  actions: write # To re-run failed jobs, for red-retries. Without that setting, read is enough.
  checks: read
  contents: write
  issues: write
  pull-requests: write
  statuses: write

# A newcomer cancels the run that waits in its group. That loses nothing, because every run in a group reads the
# same state and does the same work. So pushes, and runs that are read-only or skipped, get groups of their own.
concurrency:
  group: >-
    teamgate-${{
      github.event.pull_request && (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]') && github.run_id
      || github.event.comment && (github.event.action == 'edited' || !contains(github.event.comment.body, '/teamgate')) && github.run_id
      || (github.event_name == 'push' || github.event.state == 'pending') && github.run_id
      || github.event.pull_request.number && format('thread-{0}', github.event.pull_request.number)
      || github.event.issue.number && format('thread-{0}', github.event.issue.number)
      || github.event.merge_group.head_sha && format('group-{0}', github.event.merge_group.head_sha)
      || github.event.sha && format('status-{0}', github.event.sha)
      || github.event.workflow_run.head_sha || github.event.check_run.head_sha || 'resync' }}
  cancel-in-progress: false

jobs:
  teamgate:
    # These three review bots give results in comments. Take out any that is not under `reviewers`.
    if: >-
      github.event.state != 'pending' && (!github.event.comment
      || contains(github.event.comment.body, '/teamgate') && (github.event.action == 'created' || github.event.pull_request)
      || contains(fromJSON('["coderabbitai[bot]", "chatgpt-codex-connector[bot]", "greptile-apps[bot]"]'), github.actor))
    runs-on: ubuntu-latest
    steps:
      # The repository that you got Teamgate from, at a release tag or any commit.
      - id: teamgate
        uses: <owner>/teamgate@v0
        with:
          fail: false
