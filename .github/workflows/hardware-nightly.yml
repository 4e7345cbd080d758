name: Hardware, nightly

# The lanes stay off until the repository variable HARDWARE_LANES is "true": see docs/lane-workflows.md.
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      lane:
        description: The lane to run
        type: choice
        default: all
        options:
          - all
          - mi300x
          - mi350p

permissions:
  contents: read

concurrency:
  group: hardware-nightly-${{ github.ref }}
  cancel-in-progress: true

jobs:
  mi300x:
    name: MI300X
    if: >-
      vars.HARDWARE_LANES == 'true'
      && (github.event_name != 'workflow_dispatch' || inputs.lane == 'all' || inputs.lane == 'mi300x')
    runs-on: [self-hosted, linux, mi300x]
    continue-on-error: true
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/build
      - run: gpuward lane platform --expect mi300x --tier nightly -o target/lane
      - run: gpuward lane preflight --min-free 16G --platform target/lane
      - run: mvn -B --no-transfer-progress test -Dtest=HardwareChecks -Dmaven.test.failure.ignore
      - run: gpuward lane judge target/surefire-reports --platform target/lane
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: lane-mi300x
          path: target/lane

  mi350p:
    name: MI350P
    if: >-
      vars.HARDWARE_LANES == 'true'
      && (github.event_name != 'workflow_dispatch' || inputs.lane == 'all' || inputs.lane == 'mi350p')
    runs-on: [self-hosted, linux, mi350p]
    continue-on-error: true
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: ./.github/actions/build
      - run: gpuward lane platform --expect mi350p --tier nightly -o target/lane
      - run: gpuward lane preflight --min-free 16G --platform target/lane
      - run: mvn -B --no-transfer-progress test -Dtest=HardwareChecks -Dmaven.test.failure.ignore
      - run: gpuward lane judge target/surefire-reports --platform target/lane
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: lane-mi350p
          path: target/lane

  report:
    if: >-
      always() && vars.HARDWARE_LANES == 'true'
    needs: [mi300x, mi350p]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: ./.github/actions/build
      - uses: actions/download-artifact@v4
        with:
          pattern: lane-*
          path: artifacts
      - run: gpuward lane report artifacts --workflow .github/workflows/hardware-nightly.yml --only "$ONLY"
        env:
          ONLY: ${{ inputs.lane != 'all' && inputs.lane || '' }}
      - if: always()
        run: cat lane-report/summary.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: grid
          path: lane-report
