# Publishes the package, and tags a commit that carries the Action's bundle. That commit is on no branch.
name: Release

on:
  workflow_dispatch:

permissions:
  contents: write
  id-token: write

concurrency: release

jobs:
  release:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci && npm run ci
      - name: Tag the bundle
        run: .ci/tag-release
      # By npm's trusted publishing, so no token is stored.
      - run: npm publish --provenance
      - name: Push the tags
        run: |
          version=$(node -p 'require("./package.json").version')
          git push --atomic origin "refs/tags/v$version" "+refs/tags/v${version%%.*}"
