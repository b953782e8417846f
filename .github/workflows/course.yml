name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  PYTHON: python3 # the one that setup-python chose. `make` installs the CPU build of torch for it

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: { python-version: "3.13", cache: pip }
      - run: make lint
      - run: .venv/bin/python -m cpsy_core.data
      - run: make test notebooks
        env: { CPSY_REQUIRE_DATA: "1" }

  # Slow and billed at a higher rate, and it has never run, so no release waits for it.
  portable:
    if: startsWith(github.ref, 'refs/tags/') || github.event_name == 'workflow_dispatch'
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: { python-version: "3.13", cache: pip }
      - run: python -m pip install ".[dev]"
      - name: Grade a small class
        run: cpsy demo
      - name: Install the students' package alone, and run a starter with it
        run: python -m pytest tests/installs/test_student_package.py

  bundle:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with: { python-version: "3.13", cache: pip }
      - name: Audit, bundle, and grade the reference and the starter through each bundle
        run: make bundles
      # For staff: this holds every assignment's zip. Each zip in it holds nothing of later assignments.
      - uses: actions/upload-artifact@v7
        with: { name: student-zips, path: dist/*-student.zip, if-no-files-found: error }
      - uses: actions/upload-artifact@v7
        with: { name: gradescope-zips, path: dist/*-gradescope.zip, if-no-files-found: error }

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, bundle]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { path: dist, merge-multiple: true }
      # Whoever can read the repository can read its releases, and these hold the answers: keep it private.
      - run: gh release create "$GITHUB_REF_NAME" dist/*.zip --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
