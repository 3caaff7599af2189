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
        jdk: [25, 26, 27]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - name: Build with 25, whichever JDK runs the tests
        run: echo "BUILD_JDK=$JAVA_HOME" >> "$GITHUB_ENV"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: ${{ matrix.jdk }}
      - run: .ci/install
      # The runner sets CI=true, under which a test fails if it lacks one of those programs, or io_uring.
      - run: scripts/test

  reproducible:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - name: Two builds give the same bytes
        run: |
          for build in first second; do
            git clone -q . "$RUNNER_TEMP/$build"
            (cd "$RUNNER_TEMP/$build" &&
              mvn -B -q -Prelease -pl agent -am -Dmaven.test.skip package &&
              sha256sum ./*/target/*.jar ./*/target/.flattened-pom.xml > "../$build.sums")
          done
          diff "$RUNNER_TEMP/first.sums" "$RUNNER_TEMP/second.sums"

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
