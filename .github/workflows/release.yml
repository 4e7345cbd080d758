name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency:
  group: release-${{ github.ref }}

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: 25
      - run: mvn -B --no-transfer-progress verify -Plint,dist
      - name: Check that the tag is the version
        run: test "$(target/gpuward/bin/gpuward --version)" = "gpuward ${GITHUB_REF_NAME#v}"
      - name: Install each package, and run it
        run: |
          target/dist/install.sh --prefix "$RUNNER_TEMP/prefix"
          "$RUNNER_TEMP/prefix/bin/gpuward" doctor --demo healthy
          sudo apt-get install -y ./target/dist/gpuward_*.deb
          /usr/bin/gpuward doctor --demo healthy
          unzip -q target/dist/*-portable.zip -d "$RUNNER_TEMP/zip"
          "$RUNNER_TEMP/zip/gpuward-${GITHUB_REF_NAME#v}/bin/gpuward" doctor --demo healthy
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: target/dist
          if-no-files-found: error

  # The job that may write runs none of the project's code.
  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - run: sha256sum --check SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" ./* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
