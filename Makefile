PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
JS_TOOLS := .ci/js

.PHONY: run test test-quick lint lint-js format-js bench bench-billion bench-coverage bench-large bench-spark samples

run: $(VENV)/.has-run
	$(BIN)/streamlit run app.py

test: $(VENV)/.has-test
	$(BIN)/python -m tests.provide
	$(BIN)/pytest -n 2 --dist loadfile

# Without what starts a browser, a server, an engine or a process, and the long simulations.
SLOW := browser pages engines cli/test_streams.py core/test_coverage.py core/test_multilabel_averages.py

test-quick: $(VENV)/.has-test
	$(BIN)/pytest -q -n 2 --dist loadfile $(addprefix --ignore tests/,$(SLOW))

lint: $(VENV)/.has-test $(VENV)/.has-lint lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=. $(BIN)/lint-imports --no-cache

lint-js format-js: %-js: $(JS_TOOLS)/node_modules/.installed
	npm --prefix $(JS_TOOLS) run --silent $*

bench: $(VENV)/.has-test $(VENV)/.has-bench
	$(BIN)/python -m tests.provide
	$(BIN)/python -m benchmarks $(ONLY)

bench-billion: $(VENV)/.has-test
	$(BIN)/python -m benchmarks.billion $(ROWS)

bench-coverage: $(VENV)/.has-test
	$(BIN)/python -m benchmarks.coverage $(RUNS)

bench-large: $(VENV)/.has-test
	$(BIN)/python -m benchmarks.large

bench-spark: $(VENV)/.has-test $(VENV)/.has-spark
	$(BIN)/python -m benchmarks.spark $(ROWS)

samples: $(VENV)/.has-test
	$(BIN)/python -m metrics.samples.make

$(JS_TOOLS)/node_modules/.installed: $(JS_TOOLS)/package.json $(JS_TOOLS)/package-lock.json
	npm --prefix $(JS_TOOLS) ci --include=dev --ignore-scripts --no-audit --no-fund
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-run: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.has-%: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
