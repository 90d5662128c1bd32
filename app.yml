# Read once, when the App is registered. Later changes are made in the App's settings on GitHub.
# The registration page adds the name, the home page and the webhook's address, which are the operator's own.
description: Gates pull requests on signatures, review findings and red markers.
public: false

default_events:
  - check_run
  - check_suite
  - issue_comment
  - merge_group
  - pull_request
  - pull_request_review
  - pull_request_review_comment
  - pull_request_review_thread
  - push
  - status
  - workflow_run

default_permissions:
  actions: write # re-running failed jobs, for red-retries; without that setting, read is enough
  checks: write # teamgate/signatures and teamgate/review
  contents: write # the ledger's branch; GitHub cannot narrow this to one
  issues: write # tracking issues
  merge_queues: read # without it, merge_group is never delivered
  metadata: read # who is a maintainer, and which checks are required
  pull_requests: write # replies, reactions and labels
  statuses: write # teamgate/red-marker
