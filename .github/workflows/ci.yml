# This workflow passes actionlint. It has not run yet.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      # The runner sets CI=true, under which a test fails if it lacks these or io_uring.
      - run: sudo apt-get update && sudo apt-get install -y gcc strace
      - run: scripts/test

  macos:
    runs-on: macos-15
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - name: The kqueue suite, on a real BSD kernel
        run: mvn -B -pl kqueue-epoll-bridge -am test -Dtest='*Kqueue*Test' -Dsurefire.failIfNoSpecifiedTests=false
      - name: The agent on the JDK's poller
        run: scripts/demo --rounds 1
      - name: The agent on kqueue
        run: scripts/demo --rounds 1
        env:
          LAZYLOOP_BACKEND: kqueue
