# A fork's pull request, and Dependabot's, gets a token that cannot post statuses. This workflow does nothing, but
# its end starts Teamgate from the default branch, with a token that can, and none of the pull request's code.
# It is a file of its own because a workflow cannot listen for itself.
name: Teamgate relay

on:
  pull_request:
    types: [opened, reopened, synchronize, edited, closed, ready_for_review]
  pull_request_review:
  pull_request_review_comment:
    types: [created, edited]

permissions: {}

jobs:
  relay:
    if: >-
      (github.event.pull_request.head.repo.full_name != github.repository || github.actor == 'dependabot[bot]')
      && (!github.event.comment || contains(github.event.comment.body, '/teamgate') || github.actor == 'coderabbitai[bot]')
    runs-on: ubuntu-latest
    steps:
      - run: "true"
