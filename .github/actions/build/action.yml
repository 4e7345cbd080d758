name: Build gpuward
description: Puts a JDK 25 and this checkout's gpuward on PATH. Maven must be installed.
runs:
  using: composite
  steps:
    - uses: actions/setup-java@v4
      with:
        distribution: temurin
        java-version: 25
    - shell: bash
      run: |
        mvn -B --no-transfer-progress package -DskipTests
        echo "$PWD/target/gpuward/bin" >> "$GITHUB_PATH"
