name: Test and bundle

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12", cache: pip }
      - run: make lint
      - run: .venv/bin/python -m cpsy_core.data
      - run: make test notebooks
        env: { CPSY_REQUIRE_DATA: "1" }

  portable:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    defaults:
      run: { shell: bash }
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12", cache: pip }
      - run: python -m pip install ".[dev]"
      - name: Grade a small class
        run: cpsy demo
      - name: Install the students' package alone, and run a starter with it
        run: python -m pytest tests/installs/test_student_package.py

  bundle:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: { python-version: "3.12", cache: pip }
      - name: Audit, bundle, and grade the reference and the starter through each bundle
        run: make bundles
      - uses: actions/upload-artifact@v4
        with: { name: student-zips, path: dist/*-student.zip, if-no-files-found: error }
      - uses: actions/upload-artifact@v4
        with: { name: gradescope-zips, path: dist/*-gradescope.zip, if-no-files-found: error }

  release:
    if: startsWith(github.ref, 'refs/tags/')
    needs: [test, portable, bundle]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { path: dist, merge-multiple: true }
      # Whoever can read the repository can read its releases, and these hold the answers: keep it private.
      - run: gh release create "$GITHUB_REF_NAME" dist/*.zip --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
