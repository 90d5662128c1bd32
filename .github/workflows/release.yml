# Tags a commit that carries the Action's bundle, and then publishes the package. That commit is on no branch.
name: Release

on:
  workflow_dispatch:

permissions: {}

concurrency: release

jobs:
  tags:
    if: github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm ci && npm run ci
      - name: Push the tags
        run: |
          .ci/tag-release
          version=$(node -p 'require("./package.json").version')
          git push --atomic origin "refs/tags/v$version" "+refs/tags/v${version%%.*}"

  # A job of its own, so that the Action is released even if npm refuses the package.
  npm:
    needs: tags
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - run: npm ci
      # Provenance needs this field, and `teamgate init` takes the Action's repository from it.
      - name: Name the repository
        run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
      # npm accepts no provenance from a private repository.
      - run: npm publish --access public --provenance=${{ !github.event.repository.private }}
        env:
          # For the first release only, as trusted publishing cannot create a package. npm tries that first.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
