# Every target sets up .venv first, with the newest Python on the path unless you name one: make PYTHON=python3.12
PYTHON ?= $(shell for each in python3 python3.11 python3.12 python3.13 python3.14 python3.15; do \
	$$each -c "import sys; print(sys.hexversion, '$$each')" 2>/dev/null; done | sort -n | tail -n 1 | cut -d ' ' -f 2)
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n auto

.PHONY: demo install test lint notebooks audit mutate bundles rehearse benchmark benchmark-diagnosis benchmark-review

demo: .venv/installed-for-demo
	$(BIN)/cpsy demo

install: .venv/installed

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

# For its --help: make benchmark OPTIONS=--help
benchmark: .venv/installed
	$(BIN)/python -m benchmarks.grading $(OPTIONS)

# The answers are not in the project (docs/credit.md): make benchmark-diagnosis SLIPS=DIR STUDENTS=DIR EVERY=10
benchmark-diagnosis: .venv/installed
	$(BIN)/python -m benchmarks.diagnosis $(if $(SLIPS),--slips "$(SLIPS)") $(if $(STUDENTS),--students "$(STUDENTS)") --every $(or $(EVERY),1)

benchmark-review: .venv/installed
	$(BIN)/python -m benchmarks.review

.venv/installed-for-demo: pyproject.toml
	$(or $(PYTHON),python3) install.py --demo

.venv/installed: pyproject.toml
	$(or $(PYTHON),python3) install.py
