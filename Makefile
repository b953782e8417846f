# Every target sets up .venv first. PYTHON must be 3.11 or newer.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n auto

.PHONY: demo test lint notebooks audit mutate bundles rehearse benchmark

demo: .venv/installed
	$(BIN)/cpsy demo

test: .venv/installed
	$(PYTEST) --dist loadfile -m "not notebook and not audit"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The long checks.
notebooks: .venv/installed
	$(BIN)/python -m cpsy_core.data
	$(PYTEST) -m notebook

audit: .venv/installed
	$(PYTEST) --dist loadgroup -m audit

mutate: .venv/installed
	$(BIN)/cpsy audit --mutate

bundles: audit
	$(BIN)/cpsy release --check
	$(BIN)/cpsy bundle --verify --out dist

rehearse: .venv/installed
	$(BIN)/python -m benchmarks.clean_root

benchmark: .venv/installed
	$(BIN)/python -m benchmarks.grading

.venv/installed: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed. Try: make PYTHON=python3.12")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
