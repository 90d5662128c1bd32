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
  workflow_dispatch:

permissions:
  actions: write # To re-run failed jobs, for red-retries. Without that setting, read is enough.
  checks: read
  contents: write
  issues: write
  pull-requests: write
  statuses: write

jobs:
  teamgate:
    # Skips what cannot change a verdict: a fork's or Dependabot's own run, which the relay replaces, a relay that was
    # skipped, a pending status, and a comment with no command. Take out any review bot that is not under `reviewers`.
    # The last three lines skip passes outside the default branch. Delete them if you set `done.change` or `integration`.
    if: >-
      !(github.event.pull_request && (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]'))
      && !(github.event.workflow.name == 'Teamgate relay' && github.event.workflow_run.conclusion == 'skipped')
      && github.event.state != 'pending'
      && (!github.event.comment
      || contains(github.event.comment.body, '/teamgate') && (github.event.action == 'created' || github.event.pull_request)
      || contains(fromJSON('["coderabbitai[bot]", "chatgpt-codex-connector[bot]", "greptile-apps[bot]"]'), github.actor))
      && !(github.event.workflow_run.conclusion == 'success' && github.event.workflow_run.event == 'pull_request' && github.event.workflow_run.head_repository.full_name == github.repository && github.event.workflow.name != 'Teamgate relay')
      && !(github.event.check_run.conclusion == 'success' && github.event.check_run.check_suite.head_branch != github.event.repository.default_branch && github.event.check_run.name != 'Claude Code Review')
      && !(github.event.state == 'success' && !contains(github.event.branches.*.name, github.event.repository.default_branch) && !github.event.branches[9] && !startsWith(github.event.context, 'teamgate/'))
    # A newcomer cancels the job that waits in its group. That loses nothing, because every job in a group reads the
    # same state and does the same work. The group is the job's, not the workflow's, so that a skipped run cancels none.
    concurrency:
      group: >-
        teamgate-${{
          github.event_name == 'push' && github.run_id
          || github.event.pull_request.number && format('thread-{0}', github.event.pull_request.number)
          || github.event.issue.number && format('thread-{0}', github.event.issue.number)
          || github.event.merge_group.head_sha && format('group-{0}', github.event.merge_group.head_sha)
          || github.event.sha && format('status-{0}', github.event.sha)
          || github.event.workflow_run.head_sha || github.event.check_run.head_sha || 'resync' }}
      cancel-in-progress: false
    runs-on: ubuntu-latest
    steps:
      # The repository that you got Teamgate from, at a release tag or any commit.
      - id: teamgate
        uses: <owner>/teamgate@v0
        with:
          fail: false
