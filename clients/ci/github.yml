# Copy this to .github/workflows/scevtrack.yml, and set the repository variable SCEVTRACK_DEB to the
# URL of scevtrack's Debian package. Change BUILD and the packages to suit your program.
name: scevtrack

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  BUILD: >-
    cmake -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON &&
    scevtrack corpus build -o corpus

jobs:
  gate:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - name: Install
        env:
          PACKAGE: ${{ vars.SCEVTRACK_DEB }}
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl git zstd clang-22 cmake g++ make
          curl --fail --location --output /tmp/scevtrack.deb "$PACKAGE"
          apt-get install -y /tmp/scevtrack.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"

      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false

      # A pull request can read what the pushes to its target have cached.
      - uses: actions/cache@v4
        with:
          path: .scevtrack/baselines
          key: scevtrack-${{ github.sha }}
          restore-keys: |
            scevtrack-${{ github.event.pull_request.base.sha || github.event.before }}
            scevtrack-

      - name: Compare with the merge base
        env:
          TARGET: ${{ github.event.pull_request.base.sha || github.event.before }}
        run: |
          # A first or forced push has no earlier commit in this history.
          git merge-base "$TARGET" HEAD >/dev/null 2>&1 || TARGET=HEAD
          status=0
          scevtrack-gate "$TARGET" "$BUILD" corpus || status=$?
          cat .scevtrack/report/summary.md >>"$GITHUB_STEP_SUMMARY" || true
          exit "$status"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: scevtrack
          path: .scevtrack
          include-hidden-files: true
