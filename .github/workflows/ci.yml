name: CI

on:
  push:
    branches: [main]
  pull_request:
  merge_group:

permissions:
  contents: read

jobs:
  ci:
    # Debian has Chromium as a plain package; Ubuntu has only a snap.
    runs-on: ubuntu-latest
    container: node:${{ matrix.node }}-bookworm
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: chown -R "$(id -u)" . && .ci/run
