name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      - run: mvn -B --no-transfer-progress verify -Plint
      - name: Check the lanes
        run: target/gpuward/bin/gpuward lane check
      - name: Lint the workflows
        uses: docker://rhysd/actionlint:1.7.12
