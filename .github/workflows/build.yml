name: build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # A release links this system's libraries.
    container: debian:12
    steps:
      - run: apt-get update -qq && apt-get install -qq --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: git config --global --add safe.directory '*'
      - run: scripts/quickstart test
      - run: scripts/check-install
      - run: scripts/check-python
      - run: packaging/release
      - run: packaging/check-release
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ runner.arch }}
          path: build-release/

  alpine:
    runs-on: ubuntu-24.04
    container: alpine:3
    steps:
      - uses: actions/checkout@v4
      - run: scripts/quickstart demo

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: scripts/quickstart demo
      - run: PKG_CONFIG_PATH="$(brew --prefix libarchive)/lib/pkgconfig" scripts/check-python
